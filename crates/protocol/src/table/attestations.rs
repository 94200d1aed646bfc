//! The cashiers' attestations in the open page, and the actions that require their quorum.

use std::sync::Arc;

use super::{Stage, Table};
use crate::config::{MAX_CASHIERS, VerifiedTableConfig};
use crate::entry::{Attestation, Signers};
use crate::hand::Step;
use crate::primitives::{AttestationViolation, Hash, Id, Parties, Violation, require};
use crate::state::{Checkpoint, Event, EventBuffer, TableState};

#[derive(Clone, Default)]
pub(super) struct PageAttestations {
    /// The previous page's checkpoint, or `None` in the first page.
    checkpoint: Option<Checkpoint>,
    checkpoint_signers: Signers,
    /// The checkpoint signers that also authorize a hand to begin.
    hand_authorizers: Signers,
    /// The timeout that the cashiers are attesting.
    witnessed: WitnessedTimeout,
    /// The cashier index and the player of each reported payment.
    reported_payments: Vec<(usize, Id)>,
    /// The number of refunds that each cashier was the first to attest.
    pub introduced: [usize; MAX_CASHIERS],
    /// The number of checkpoint and payment attestations, which alone do not close a page.
    routine_entry_count: u32,
}

/// A timeout of `seats` in the step `step_hash`, and the cashiers that have attested it.
#[derive(Clone, Copy, Default)]
struct WitnessedTimeout {
    step_hash: Hash,
    seats: Parties,
    signers: Signers,
}

impl WitnessedTimeout {
    /// Returns the signers, or the empty set if the timeout is for another step or other seats.
    fn get_signers(self, step_hash: Hash, seats: Parties) -> Signers {
        if self.step_hash == step_hash && self.seats == seats {
            self.signers
        } else {
            Signers::default()
        }
    }
}

impl PageAttestations {
    pub fn new(config: &VerifiedTableConfig, initial_state: &TableState) -> Option<Arc<Self>> {
        config.get_cashiers()?;
        let checkpoint = (initial_state.page > 0).then(|| initial_state.build_checkpoint(config));
        Some(Arc::new(Self { checkpoint, ..Self::default() }))
    }
}

impl Table {
    pub(super) fn apply_attestation(
        &mut self,
        author: Id,
        attestation: &Attestation,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        let late_seats = self.get_late_seats();
        let (Some(cashier), Some(attestations)) =
            (self.config.find_cashier_index(author), &mut self.attestations)
        else {
            return Err(AttestationViolation::NotCashier.into());
        };
        let attestations = Arc::make_mut(attestations);
        match attestation {
            Attestation::Receipt(receipt) => {
                let state = Arc::make_mut(&mut self.state);
                state.sign_receipt(&self.config, cashier, receipt)?;
                // During a hand, the close of the page redeems the receipt instead.
                if matches!(self.stage, Stage::Lobby) {
                    state.redeem_receipts(&self.config, events);
                }
            }
            Attestation::Checkpoint { digest, evm, hold } => {
                let checkpoint =
                    attestations.checkpoint.as_ref().ok_or(AttestationViolation::NoCheckpoint)?;
                checkpoint.check_attested(&self.config, author, *digest, evm.as_deref())?;
                if attestations.checkpoint_signers.insert(cashier) {
                    // A cashier that sets `hold` lets the page close, but lets no hand begin.
                    if !hold {
                        attestations.hand_authorizers.insert(cashier);
                    }
                    if attestations.checkpoint_signers.len() == self.config.get_quorum() {
                        events.push_event(Event::Checkpointed(checkpoint.page));
                    }
                } else {
                    // The only valid repetition is one that withdraws the authorization of a hand.
                    let withdraws_authorization =
                        *hold && attestations.hand_authorizers.remove(cashier);
                    require!(
                        withdraws_authorization,
                        AttestationViolation::DuplicateCheckpointSignature
                    );
                }
                attestations.routine_entry_count += 1;
            }
            &Attestation::Timeout { step, seats } => {
                let is_current =
                    step == self.step_hash && seats == late_seats && !late_seats.is_empty();
                require!(is_current, AttestationViolation::StaleTimeout);
                let signers = attestations.witnessed.get_signers(step, seats);
                attestations.witnessed = WitnessedTimeout { step_hash: step, seats, signers };
                require!(
                    attestations.witnessed.signers.insert(cashier),
                    AttestationViolation::DuplicateTimeoutSignature
                );
            }
            &Attestation::Paid { player, total } => {
                let due = attestations
                    .checkpoint
                    .as_ref()
                    .and_then(|checkpoint| {
                        Some(checkpoint.compute_amount_due(checkpoint.find_account(player)?))
                    })
                    .unwrap_or(0);
                require!(
                    (1..=due).contains(&total),
                    AttestationViolation::WrongPaymentTotal { total, due }
                );
                require!(
                    !attestations.reported_payments.contains(&(cashier, player)),
                    AttestationViolation::DuplicatePayment
                );
                attestations.reported_payments.push((cashier, player));
                attestations.routine_entry_count += 1;
                events.push_event(Event::Paid { cashier: author, player, total });
            }
            Attestation::Claim(claim) => self.apply_claim_attestation(cashier, claim, events)?,
            Attestation::Silence => {
                return Err(AttestationViolation::SilenceInLedger.into());
            }
        }
        Ok(())
    }

    /// Returns the seats that a timeout would name now.
    pub(crate) fn get_late_seats(&self) -> Parties {
        // An optional show cannot time out: the host closes the page without it.
        if self.get_step() == Step::OptionalShow {
            Parties::default()
        } else {
            self.get_pending_parties().without_host()
        }
    }

    /// Whether the page before this one has its quorum checkpoint, or needs none. Until then this
    /// page cannot close.
    pub fn is_checkpointed(&self) -> bool {
        self.attestations.as_ref().is_none_or(|attestations| {
            attestations.checkpoint.is_none()
                || attestations.checkpoint_signers.is_quorum(&self.config)
        })
    }

    /// The indexes in [`Cashiers::members`](crate::config::Cashiers::members) of the cashiers that
    /// have not signed the previous page's checkpoint, or `None` if the table is not waiting for a
    /// checkpoint quorum.
    ///
    /// The table waits until [`TableConfig::get_quorum`](crate::TableConfig::get_quorum) members
    /// have signed. Every page begins with this wait, which lasts one round trip when the cashiers
    /// are running.
    pub fn get_missing_cashiers(&self) -> Option<Vec<usize>> {
        // A closed table accepts no entry, so its last checkpoint is signed outside the ledger.
        if self.is_checkpointed() || self.is_over() {
            return None;
        }
        self.list_cashiers_outside(self.attestations.as_ref()?.checkpoint_signers)
    }

    /// The indexes of the cashiers that have not witnessed a timeout of the seats that owe the
    /// current step, or `None` if no seat owes it or the timeout has its quorum. The caller checks
    /// whether the step's deadline has passed.
    pub fn get_missing_witnesses(&self) -> Option<Vec<usize>> {
        let late_seats = self.get_late_seats();
        if late_seats.is_empty() || self.is_timeout_witnessed() {
            return None;
        }
        let witnessed = self.attestations.as_ref()?.witnessed;
        self.list_cashiers_outside(witnessed.get_signers(self.step_hash, late_seats))
    }

    fn list_cashiers_outside(&self, signers: Signers) -> Option<Vec<usize>> {
        let member_count = self.config.get_cashiers()?.members.len();
        Some((0..member_count).filter(|&index| !signers.contains(index)).collect())
    }

    /// Whether a quorum authorizes a hand, or the table has no cashiers. With cashiers, the first
    /// page never has a hand, since it has no checkpoint to settle by.
    pub(super) fn is_hand_authorized(&self) -> bool {
        self.attestations
            .as_ref()
            .is_none_or(|attestations| attestations.hand_authorizers.is_quorum(&self.config))
    }

    /// Whether enough cashiers have witnessed a timeout of the seats that owe the step, or none
    /// need to.
    pub fn is_timeout_witnessed(&self) -> bool {
        self.attestations.as_ref().is_none_or(|attestations| {
            attestations
                .witnessed
                .get_signers(self.step_hash, self.get_late_seats())
                .is_quorum(&self.config)
        })
    }

    /// Counts the page's entries other than checkpoint and payment attestations.
    pub(crate) fn count_non_routine_entries(&self) -> u32 {
        self.entry_count
            - self.attestations.as_ref().map_or(0, |attestations| attestations.routine_entry_count)
    }

    /// Whether pages must keep closing without hands, to expire a receipt or to answer an escrow
    /// exit with a newer checkpoint.
    pub(crate) fn needs_pages(&self) -> bool {
        self.attestations.as_ref().is_some_and(|attestations| {
            attestations.checkpoint_signers.is_quorum(&self.config) && !self.is_hand_authorized()
        }) || self.state.funding.as_ref().is_some_and(|funding| !funding.pending_buy_ins.is_empty())
    }
}

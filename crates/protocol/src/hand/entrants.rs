//! The seats that have joined a hand, with their keys (sealed deal) or salt commitments (referee
//! deal).

use std::sync::Arc;

use cutcard_deck::{JointKey, PublicKey};
use cutcard_rules::MAX_SEATS;

use super::referee::RefereeState;
use super::sealed::{Keys, SealedState};
use super::{Deck, ResponseContext, build_unexpected_response_error};
use crate::config::DealMode;
use crate::entry::StepResponse;
use crate::hand::{HandRecord, Step};
use crate::primitives::{HOST, Hash, Parties, Violation};

#[derive(Clone)]
pub(crate) struct Entrants {
    mode: DealMode,
    host: PublicKey,
    keys: Arc<Keys>,
    commits: [Option<Hash>; MAX_SEATS],
}

impl Entrants {
    pub fn new(mode: DealMode, host: PublicKey) -> Self {
        let mut keys = Keys::default();
        keys[HOST] = Some(host);
        Self { mode, host, keys: Arc::new(keys), commits: Default::default() }
    }

    pub fn add_entrant(
        &mut self,
        response: &StepResponse,
        context: &mut ResponseContext,
    ) -> Result<(), Violation> {
        match (self.mode, response) {
            (DealMode::Sealed, StepResponse::Key(key)) => {
                Arc::make_mut(&mut self.keys)[context.party] =
                    Some(context.batch.add_key(&context.proof_context, key)?);
                // `JointKey::new` rejects a duplicate key, and one that cancels the others.
                JointKey::new(&self.keys.iter().flatten().copied().collect::<Vec<_>>())?;
            }
            (DealMode::Referee, StepResponse::Commit(commit)) => {
                self.commits[context.party] = Some(*commit)
            }
            _ => return Err(build_unexpected_response_error(Step::Keys)),
        }
        Ok(())
    }

    pub fn get_seats(&self) -> Parties {
        (0..MAX_SEATS)
            .filter(|&seat| self.keys[seat].is_some() || self.commits[seat].is_some())
            .collect()
    }

    pub(super) fn build_deck(&self, record: &HandRecord) -> Result<Deck, Violation> {
        Ok(match self.mode {
            DealMode::Sealed => {
                Deck::Sealed(SealedState::new(self.keys.clone(), record.hand.get_game()))
            }
            DealMode::Referee => {
                Deck::Referee(Arc::new(RefereeState::new(record, self.host, self.commits)?))
            }
        })
    }
}

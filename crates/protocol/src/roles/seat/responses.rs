//! Responds to the steps of a hand. A seat signs at most one response for each step, stores it
//! before sending it, and only ever resends that one.

use rand::CryptoRng;

use super::{Notice, Output, Seat, Store, Turn};
use crate::entry::{Body, Request, StepResponse};
use crate::hand::{Ask, Decision, Step};
use crate::primitives::{Hash, Millis, RoleViolation, Seed, Violation, require};
use crate::table::LogTip;

/// The most by which an automatic decision precedes the deadline, so that it arrives in time.
const MAX_DEADLINE_MARGIN: Millis = 1_500;

impl Seat {
    /// Signs `decision` for the [`Turn`] whose id is `turn_id`. An error changes nothing, so the
    /// call can be retried.
    pub fn submit_decision(
        &mut self,
        turn_id: Hash,
        decision: &Decision,
        rng: &mut impl CryptoRng,
    ) -> Result<(), Violation> {
        self.sign_decision(turn_id, decision, rng)?;
        self.prompts.reset_idle_turns();
        Ok(())
    }

    /// Returns the decision that the player owes now, if any.
    pub fn get_turn(&self) -> Option<Turn> {
        let tip = self.get_unanswered_tip()?;
        let table = self.get_table()?;
        let hand = table.get_hand_state().filter(|_| table.step_hash() == tip.step_hash)?;
        let seat_index = table.find_awaited_party(self.id())?;
        let prompt = hand.get_prompt().filter(|_| self.signer.matches_party(hand, seat_index))?;
        let record = self.hand_view.add_own_cards(&hand.public.record, self.id())?;
        Some(Turn {
            id: tip.step_hash,
            prompt,
            player: record.find_player_index(self.id())?,
            record,
        })
    }

    /// Returns when the seat will decide automatically, if the player does not decide first.
    pub fn next_wakeup(&self) -> Option<Millis> {
        let tip = self.get_unanswered_tip().filter(|_| self.is_live())?;
        let turn_timeout = self.get_table()?.config().settings.timeouts.turn;
        let prompted_at = self
            .prompts
            .get_prompt_time(tip.step_hash)
            .filter(|_| tip.step != Step::OptionalShow && self.get_turn().is_some())?;
        // The player gets at least the configured time, or a host could force a fold with a false
        // countdown.
        let deadline = self.host.get_announced_deadline().max(prompted_at + turn_timeout);
        Some(deadline - (turn_timeout / 4).min(MAX_DEADLINE_MARGIN))
    }

    fn sign_decision(
        &mut self,
        turn_id: Hash,
        decision: &Decision,
        rng: &mut impl CryptoRng,
    ) -> Result<(), Violation> {
        require!(self.is_live(), RoleViolation::NotConnected);
        require!(
            self.verify_pending()
                && self.get_unanswered_tip().is_some_and(|tip| tip.step_hash == turn_id),
            RoleViolation::TurnOver
        );
        let response = self
            .replica
            .as_ref()
            .and_then(|replica| self.signer.build_decision_response(replica.table(), decision, rng))
            .ok_or(RoleViolation::SecretOnOtherDevice)??;
        self.sign_response(turn_id, response);
        Ok(())
    }

    /// Returns the end of the log, if it awaits this seat and the seat may still sign a response.
    fn get_unanswered_tip(&self) -> Option<LogTip> {
        let replica = self.replica.as_ref()?;
        let tip = replica.get_tip();
        let is_unanswered = replica.is_awaiting(self.id())
            && self.signer.find_response(tip.step_hash).is_none()
            && !self.safeguards.is_forfeited(tip.position.page);
        is_unanswered.then_some(tip)
    }

    /// Signs the response to the open step, or prompts the player if it needs a decision.
    pub(super) fn respond_to_step(&mut self, now: Millis, rng: &mut impl CryptoRng) {
        let Some(tip) = self.get_unanswered_tip() else { return };
        if tip.step == Step::Shuffle {
            return self.respond_to_shuffle(tip, now, rng);
        }
        if !self.verify_pending() {
            return;
        }
        let Some(replica) = &self.replica else { return };
        if tip.step == Step::Keys {
            return self.respond_to_keys(tip, rng);
        }
        match self.signer.build_automatic_response(replica.table(), rng) {
            Some(response) => self.sign_response(tip.step_hash, response),
            None => self.prompt_player(tip, now, rng),
        }
    }

    fn respond_to_keys(&mut self, tip: LogTip, rng: &mut impl CryptoRng) {
        // A key is the consent to be dealt in, so a host that ignores a request to leave gets none.
        if self
            .iter_pending_requests()
            .any(|request| matches!(request, Request::Leave | Request::SitOut))
        {
            return self.sign_response(tip.step_hash, StepResponse::Pass);
        }
        self.safeguards.set_sit_in_deferred(self.is_key_blocked());
        if self.get_required_consent().is_some() {
            return self.sign_response(tip.step_hash, StepResponse::Pass);
        }
        // Unlike consent, a cashier connection may arrive within the step, so the seat does not
        // pass yet.
        if self.get_cashier_shortfall().is_some() {
            return;
        }
        let Some(replica) = &self.replica else { return };
        let seed = Seed::generate_random(rng);
        let response = self.signer.join_hand(self.identity.id(), &seed, replica.table(), rng);
        self.outputs.push_store(Store::from_seed(seed));
        self.sign_response(tip.step_hash, response);
    }

    /// Shuffles before the earlier shuffles are verified, so that all proofs can be verified in one
    /// batch.
    fn respond_to_shuffle(&mut self, tip: LogTip, now: Millis, rng: &mut impl CryptoRng) {
        let Some(replica) = &mut self.replica else { return };
        if !replica.pin_signed_log_hash() {
            // Verification fails on the same signature, and reports the reason.
            self.verify_pending();
            return;
        }
        let verified_table = replica.table().to_unverified(&Default::default());
        let table = replica.get_unverified_table().unwrap_or(&verified_table);
        match self.signer.build_shuffle_response(table, rng) {
            Some(response) => self.sign_response(tip.step_hash, response),
            None => self.prompt_player(tip, now, rng),
        }
    }

    /// Prompts the player once for each step, and decides automatically at [`Seat::next_wakeup`].
    fn prompt_player(&mut self, tip: LogTip, now: Millis, rng: &mut impl CryptoRng) {
        if self.prompts.get_prompt_time(tip.step_hash).is_none() {
            self.prompts.record_prompt(tip.step_hash, now);
            self.outputs.push(match self.get_turn() {
                Some(turn) => Output::Decide(Box::new(turn)),
                None => Output::Notice(Notice::NoSecret),
            });
        } else if self.next_wakeup().is_some_and(|deadline| deadline <= now)
            && let Some(turn) = self.get_turn()
        {
            let decision = turn.prompt.idle_decision();
            if self.sign_decision(turn.id, &decision, rng).is_ok() {
                self.outputs.push_notice(Notice::Idle(decision));
                if matches!(turn.prompt, Ask::Bet(_)) && self.prompts.record_idle_turn() {
                    self.submit_request(Request::SitOut);
                }
            }
        }
    }

    fn sign_response(&mut self, step_hash: Hash, response: StepResponse) {
        let entry = self.sign_and_send(Body::Response { step_hash, response });
        self.signer.record_response(entry);
    }
}

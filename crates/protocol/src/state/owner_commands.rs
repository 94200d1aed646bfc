//! Applies the owner's commands to the table state.

use cutcard_rules::Chips;

use super::{Event, EventBuffer, InternalEvent, TableState};
use crate::config::{MAX_BUY_IN, VerifiedTableConfig};
use crate::entry::{OwnerCommand, SeatRequest};
use crate::primitives::{CommandViolation, Id, Violation, require};

impl TableState {
    pub(super) fn handle_owner_command(
        &mut self,
        config: &VerifiedTableConfig,
        author: Id,
        command: &OwnerCommand,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        require!(author == self.owner, CommandViolation::NotOwner);
        // The name is read first, since the command may remove its pending player.
        let subject = command.get_target_player().and_then(|id| self.find_name(id)).cloned();
        // The command's event precedes its effects, but is emitted only if it succeeds.
        let mut effects = EventBuffer::default();
        self.apply_owner_command(config, command, &mut effects)?;
        events.push_event(Event::CommandApplied { command: command.clone(), subject });
        events.append_buffer(effects);
        Ok(())
    }

    fn apply_owner_command(
        &mut self,
        config: &VerifiedTableConfig,
        command: &OwnerCommand,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        let is_cash_game = config.settings.tournament.is_none();
        match *command {
            OwnerCommand::Approve { player } => self.approve_player(config, player, events)?,
            OwnerCommand::Remove { player } => {
                if let Some(seat) = self.cancel_requests(config, player)? {
                    self.accounts.bar_player(player);
                    self.unseat_players(config, &[seat], events);
                }
            }
            OwnerCommand::Pause => self.paused = true,
            OwnerCommand::Resume => self.paused = false,
            OwnerCommand::Stakes { stakes } => {
                require!(is_cash_game, CommandViolation::TournamentStakesChange);
                stakes.check_amounts().map_err(CommandViolation::InvalidStakes)?;
                self.stakes = stakes;
            }
            OwnerCommand::Correct { player, stack } => {
                require!(is_cash_game, CommandViolation::TournamentCorrection);
                self.correct_stack(player, stack, events)?;
            }
            OwnerCommand::TransferOwnership { player } => {
                require!(
                    self.find_account(player).is_some(),
                    CommandViolation::NewOwnerHasNoAccount
                );
                self.owner = player;
            }
            OwnerCommand::Start => {
                require!(
                    !is_cash_game && self.tournament.is_none(),
                    CommandViolation::NoTournamentToStart
                );
                require!(self.seats.count_occupants() >= 2, CommandViolation::TooFewPlayers);
                self.start_tournament(events);
            }
            OwnerCommand::Close => self.cash_out_and_close(config, events),
        }
        Ok(())
    }

    fn approve_player(
        &mut self,
        config: &VerifiedTableConfig,
        id: Id,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        let request = self.pending_players.find_request(id).ok_or(CommandViolation::NotPending)?;
        // If the requested seat has been taken since, any empty seat is used.
        let seat = request.seat.filter(|&seat| self.get_occupant(seat.into()).is_none());
        self.seat_player(config, id, &SeatRequest { seat, ..request.clone() }, events)
    }

    /// Sets the stack of player `id` to `new_stack`, and records the difference in their account.
    fn correct_stack(
        &mut self,
        id: Id,
        new_stack: Chips,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        require!(self.funding.is_none(), CommandViolation::CorrectionWithCashiers);
        require!(
            new_stack <= MAX_BUY_IN,
            CommandViolation::CorrectionTooLarge { maximum: MAX_BUY_IN }
        );
        let seat = self.seats.require_seat(id)?;
        let old_stack = self.seats.expect_occupant(seat).stack;
        let added = new_stack.saturating_sub(old_stack);
        self.accounts.check_chip_supply(added)?;
        self.accounts.add_paid_in(id, added);
        self.accounts.add_cashed_out(id, old_stack.saturating_sub(new_stack));
        self.seats.replace_stack(seat, new_stack);
        events.push(InternalEvent::Correction { id, old_stack, new_stack });
        Ok(())
    }

    fn cash_out_and_close(&mut self, config: &VerifiedTableConfig, events: &mut EventBuffer) {
        match &config.settings.tournament {
            Some(tournament) if self.tournament.is_some() => self.chop_prizes(tournament, events),
            _ => {
                let seats: Vec<_> = self.seats.iter_occupied_seats().collect();
                self.unseat_players(config, &seats, events);
                self.mark_closed();
            }
        }
    }

    pub(super) fn mark_closed(&mut self) {
        self.pending_players.clear();
        self.closed = true;
    }
}

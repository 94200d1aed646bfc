//! Admits a client to a table, unless that could cause the host to sign a fork.

use cutcard_platform::now_millis;
use cutcard_protocol::messages::Login;
use cutcard_protocol::{Dealer, Id, Request, Table};
use cutcard_server::{JoinOutcome, SocketHandle, format_short_id};

use super::TableActor;
use crate::compute::run_on_compute_pool;
use crate::error::Error;
use crate::store::RecoveryState;
use crate::table::close_reason::CloseReason;
use crate::table::command::JoinRequest;

/// Whether `id` is the owner, a cashier, or a player who has a seat or a pending request for one.
pub fn is_member(table: &Table, id: Id) -> bool {
    let state = table.state();
    state.find_seat(id).is_some()
        || id == state.owner
        || table.config().find_cashier_index(id).is_some()
        || state.pending_players.iter().any(|pending_player| pending_player.id == id)
        || state.funding.as_ref().is_some_and(|funding| funding.find_pending_request(id).is_some())
        || table
            .get_queued_requests()
            .iter()
            .any(|(author, request)| *author == id && matches!(request, Request::Sit(_)))
}

impl TableActor {
    pub(super) async fn handle_join(
        &mut self,
        mut dealer: Box<Dealer>,
        request: JoinRequest,
    ) -> Result<Box<Dealer>, Error> {
        let JoinRequest { login, epoch, socket, reply } = request;
        // After a newer claim, this actor's log may be older than the client's.
        if epoch > self.epoch {
            let _ = reply.send(Err(Error::Moved.into()));
            return Err(Error::Moved);
        }
        self.update_recovery_state(&dealer, &login).await?;
        let result = self.admit_connection(&dealer, &login, socket);
        if let Ok(JoinOutcome::Accepted(id)) = result {
            self.is_active = true;
            self.update_presence(&mut dealer);
            let sync_messages;
            (sync_messages, dealer) =
                run_on_compute_pool(move || (dealer.build_sync_messages(now_millis()), dealer))
                    .await?;
            sync_messages.iter().for_each(|message| self.connections.send_message(id, message));
        }
        // A session that has already ended will not send `Command::Leave`.
        if let Err(Ok(JoinOutcome::Accepted(id))) = reply.send(result) {
            self.connections.remove_connection(id);
        }
        Ok(dealer)
    }

    /// Returns the names of the seated players who are not in `confirmed_players`.
    fn list_missing_players(&self, dealer: &Dealer) -> Vec<String> {
        let state = dealer.table().state();
        let missing = state
            .iter_occupants()
            .filter(|(_, occupant)| !self.confirmed_players.contains(&occupant.id));
        missing
            .filter_map(|(_, occupant)| state.find_name(occupant.id))
            .map(ToString::to_string)
            .collect()
    }

    /// Compares the signed log hash in `login` with the store, to detect whether the store lacks
    /// entries that the host has signed.
    async fn update_recovery_state(&mut self, dealer: &Dealer, login: &Login) -> Result<(), Error> {
        let is_client_ahead = login
            .signed_log_hash
            .is_some_and(|signed_log_hash| signed_log_hash.position > self.stored_position);
        let new_state = match self.recovery_state {
            RecoveryState::Current | RecoveryState::AwaitingPlayers if is_client_ahead => {
                tracing::error!(
                    table = format_short_id(self.table_id),
                    "the store is behind a player's copy: see `cutcard store`"
                );
                self.manager.metrics.stopped.increment_label("behind");
                self.is_active = false;
                self.connections.disconnect_all(CloseReason::StoreBehind);
                RecoveryState::Behind
            }
            RecoveryState::AwaitingPlayers => {
                // A login without a signed log hash comes from a device with no copy of the ledger,
                // and proves nothing.
                if login.signed_log_hash.is_some()
                    && dealer.table().state().find_seat(login.id).is_some()
                {
                    self.confirmed_players.insert(login.id);
                }
                if !self.list_missing_players(dealer).is_empty() {
                    return Ok(());
                }
                tracing::info!(
                    table = format_short_id(self.table_id),
                    "no player has newer entries than the store, so the table resumes"
                );
                RecoveryState::Current
            }
            _ => return Ok(()),
        };
        self.recovery_state = new_state;
        self.manager.store.set_recovery_state(self.table_id, self.epoch, new_state).await
    }

    fn admit_connection(
        &mut self,
        dealer: &Dealer,
        login: &Login,
        socket: SocketHandle,
    ) -> Result<JoinOutcome, CloseReason> {
        let open_page = dealer.get_page_index();
        match (self.recovery_state, login.page) {
            (RecoveryState::Behind, _) => Err(CloseReason::StoreBehind),
            (RecoveryState::Ended, _) => Err(CloseReason::HandSecretLost),
            (RecoveryState::AwaitingPlayers, _) => {
                Err(CloseReason::AwaitingPlayers { names: self.list_missing_players(dealer) })
            }
            (RecoveryState::Current, Some(first_page)) if first_page < open_page => {
                Ok(JoinOutcome::Behind { first_page, open_page })
            }
            (RecoveryState::Current, _) => {
                let is_member = is_member(dealer.table(), login.id);
                let result =
                    self.connections.add_connection(login.id, login.role, is_member, socket);
                result.map(JoinOutcome::Accepted)
            }
        }
    }
}

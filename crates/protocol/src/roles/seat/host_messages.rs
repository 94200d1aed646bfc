//! Handles a seat's connection to the host: login, updates, refusals and chat.

use rand::CryptoRng;

use super::components::get_step_limit;
use super::{Notice, Output, Seat};
use crate::config::{SignedTableConfig, VerifiedTableConfig};
use crate::entry::Body;
use crate::hand::Step;
use crate::messages::{Chat, Login, ToClient, ToHost, Update};
use crate::primitives::{ChatText, Hash, Millis, Signature, VERSION, Violation, decode};
use crate::roles::replica::{MalformedUpdate, Replica, UpdateError};
use crate::table::Table;

/// Why a seat rejects a table configuration.
#[derive(Debug, thiserror::Error)]
pub(super) enum ConfigError {
    #[error("the host speaks format version {host_version}, and this client {VERSION}")]
    VersionMismatch { host_version: u16 },
    #[error("the host's table configuration does not match the table id in the link")]
    TableIdMismatch,
    #[error(transparent)]
    Invalid(Violation),
}

impl Seat {
    /// Handles the loss of the host connection. The seat sends the host nothing until it has caught
    /// up on a new one.
    pub fn handle_disconnect(&mut self) {
        self.host.set_caught_up(false);
        self.timing.handle_disconnect();
        self.outputs.discard_host_messages();
        self.verify_pending();
    }

    /// Handles one encoded [`ToClient`] message from the host.
    pub fn handle_message(&mut self, message: &[u8], now: Millis) {
        if self.outputs.is_stopped() {
            return;
        }
        self.timing.set_time(now);
        match decode(message) {
            // After a dismissal or misbehavior, the seat follows only the cashiers.
            Ok(_) if self.outputs.has_deferred_stop() => {}
            Ok(ToClient::Hello { version, config, nonce }) => {
                if let Err(error) = self.handle_hello(version, *config, nonce) {
                    self.stop_or_defer(Output::Dismissed(error.to_string()));
                }
            }
            Ok(ToClient::Update(update)) => self.handle_host_update(*update, now),
            Ok(ToClient::CaughtUp) => self.handle_caught_up(),
            // The log will show what came first, and a late request is then signed again.
            Ok(ToClient::Refused { late: true, .. }) => {}
            Ok(ToClient::Refused { entry, reason, .. }) => self.handle_refusal(entry, reason),
            Ok(ToClient::Chat(chat)) => self.handle_chat(chat),
            Ok(ToClient::Disconnect { reason }) => self.stop_or_defer(Output::Dismissed(reason)),
            Ok(ToClient::Unavailable { reason }) => self.request_reconnect(reason),
            Err(error) => self.handle_update_error(MalformedUpdate::Undecodable(error).into()),
        }
    }

    /// Signs and sends a chat message. It is dropped unless the seat is caught up with the host.
    pub fn send_chat(&mut self, text: ChatText, rng: &mut impl CryptoRng) {
        if let Some(replica) = self.replica.as_ref().filter(|_| self.is_caught_up()) {
            let page = replica.get_tip().position.page;
            let chat = Chat::new(&self.identity, self.table_id, page, text, rng);
            self.outputs.send_to_host(ToHost::Chat(chat));
        }
    }

    fn handle_hello(
        &mut self,
        version: u16,
        config: SignedTableConfig,
        nonce: Hash,
    ) -> Result<(), ConfigError> {
        if version != VERSION {
            return Err(ConfigError::VersionMismatch { host_version: version });
        }
        let config = self.verify_config(config)?;
        self.host.set_caught_up(false);
        let page = self.replica.as_ref().map(|replica| replica.page().initial_state.page);
        self.outputs.send_to_host(ToHost::Login(Login {
            signed_log_hash: self.replica.as_ref().map(Replica::get_signed_log_hash),
            ..Login::new(&self.identity, &config, nonce, self.role, page)
        }));
        Ok(())
    }

    /// Verifies `config` against the table id and, if it is valid, adopts it.
    pub(super) fn verify_config(
        &mut self,
        config: SignedTableConfig,
    ) -> Result<VerifiedTableConfig, ConfigError> {
        if config.config.id() != self.table_id {
            return Err(ConfigError::TableIdMismatch);
        }
        Ok(self.config.insert(config.verify().map_err(ConfigError::Invalid)?).clone())
    }

    fn handle_host_update(&mut self, mut update: Update, now: Millis) {
        self.host.record_signed_log_hash(update.signed_log_hash);
        // Once a cashier has overtaken the host, an old sync update is no evidence of a rewind.
        // Without its initial state, the replica treats it as a duplicate.
        if self.cashiers.has_overtaken_host()
            && let Some(replica) = &self.replica
        {
            let current = &replica.page().initial_state;
            update.initial_state.take_if(|state| state.page < current.page || state == current);
        }
        self.handle_update(&update, now);
    }

    /// Applies `update`, from the host or a cashier, and verifies it unless that can be deferred.
    pub(super) fn handle_update(&mut self, update: &Update, now: Millis) {
        // Local entries count as evidence against the host only after their signatures are
        // verified.
        if self.replica.as_ref().is_some_and(|replica| update.from != replica.get_tip().position)
            && !self.verify_pending()
        {
            return;
        }
        let was_preparing =
            self.replica.as_ref().is_some_and(|replica| replica.get_tip().step.is_preparation());
        if let Err(error) = self.apply_update(update) {
            return self.handle_update_error(error);
        }
        self.timing.handle_logged_entries(&update.entries);
        let Some(replica) = &self.replica else { return };
        let tip = replica.get_tip();
        if update.signed_log_hash.position == tip.position {
            self.host.record_countdown(update.countdown, now);
        }
        // Requests and host actions change the seating, which determines whether this seat is
        // awaited.
        let has_only_responses =
            update.entries.iter().all(|entry| matches!(entry.body, Body::Response { .. }));
        let is_displayed = self.verifies_eagerly && !(was_preparing && tip.step.is_preparation());
        // Unverified entries may be forged, and would make the seat skip what the cashiers relay.
        let has_cashiers = replica.table().config().get_cashiers().is_some();
        if !has_only_responses
            || is_displayed
            || has_cashiers
            || tip.step == Step::RevealSalts
            || !self.persistence.has_stored_page()
        {
            self.verify_pending();
        }
        self.observe_step();
    }

    /// Passes `update` to the replica, which is created from the first update.
    pub(super) fn apply_update(&mut self, update: &Update) -> Result<(), UpdateError> {
        let replica = match (&mut self.replica, &self.config) {
            (Some(replica), _) => replica,
            (None, Some(config)) => {
                self.chat_filter.set_first_page(update.from.page);
                let replica = self.replica.insert(Replica::from_update(config, update)?);
                let initial_state = &replica.page().initial_state;
                self.safeguards.handle_initial_state(
                    &config.settings,
                    initial_state,
                    self.identity.id(),
                );
                replica
            }
            (None, None) => return Err(MalformedUpdate::MissingConfig.into()),
        };
        replica.apply_update(update, self.signer.get_own_posts().unwrap_or(&Default::default()))
    }

    /// Starts timing the step at the end of the log. Any earlier timeout has been reviewed by now.
    fn observe_step(&mut self) {
        let Some(replica) = &self.replica else { return };
        let tip = replica.get_tip();
        let settings = &replica.table().config().settings;
        // A host is also bound by its own countdown. A countdown from one cashier binds nobody.
        let announced_limit =
            if settings.cashiers.is_none() { self.host.get_announced_limit() } else { 0 };
        let limit = get_step_limit(settings, tip.step).max(announced_limit);
        self.timing.observe_step(tip.step_hash, limit, self.host.is_caught_up());
    }

    fn handle_caught_up(&mut self) {
        if self.replica.is_some() && self.verify_pending() {
            self.host.set_caught_up(true);
            self.prompts.clear_prompt();
            self.outputs.push_notice(Notice::CaughtUp);
            for entry in self.list_unlogged_entries() {
                self.outputs.send_to_host(ToHost::Entry(entry));
            }
        }
    }

    fn handle_refusal(&mut self, signature: Signature, reason: String) {
        if self.requests.has_signature(signature) {
            self.handle_refused_request(reason);
        } else if self.signer.has_signature(signature) {
            self.outputs.push_notice(Notice::Refused { request: None, reason });
        }
    }

    fn handle_chat(&mut self, chat: Chat) {
        if self.chat_filter.try_admit(&chat, self.table_id) {
            let name = self.get_table().map(Table::state).and_then(|state| {
                Some(state.get_labels().get_label(chat.author, state.find_name(chat.author)?))
            });
            self.outputs.push_notice(Notice::Chat { author: chat.author, name, text: chat.text });
        }
    }
}

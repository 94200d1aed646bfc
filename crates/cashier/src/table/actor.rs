//! The task that serves one table. It passes messages to the [`Cashier`], and stores each signature
//! before sending it.

use std::time::{Duration, Instant};

use cutcard_client::cashiers;
use cutcard_platform::now_millis;
use cutcard_protocol::funding::{
    Cashier, CashierOutput, Certificate, DisputeRequest, Mail, SignedDisputeResult,
};
use cutcard_protocol::{Hash, Id, VerifiedTableConfig, Violation, encode};
use cutcard_server::{
    ConnectionId, ConnectionRegistry, EncodedFrame, JoinOutcome, SocketHandle, format_short_id,
};
use cutcard_transport::ConnectionSet;
use tokio::sync::{mpsc, oneshot, watch};

use super::TableManager;
use super::connections::admit_connection;
use crate::error::Error;
use crate::escrow::{ChainClient, EscrowMonitor};
use crate::payout::{PayoutEvent, PayoutWorker};
use crate::store::{CashierStore, StoredTable};

/// How long a finished table with no connections stays in memory.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);

pub enum Command {
    Join {
        client_id: Id,
        /// The index of the first page that the client lacks.
        first_page: u64,
        socket: SocketHandle,
        /// Receives `None` if the table has too many connections.
        reply: oneshot::Sender<Option<JoinOutcome>>,
    },
    Leave(ConnectionId),
    Message(Id, Mail),
    SubmitDispute(DisputeRequest, oneshot::Sender<Result<SignedDisputeResult, Violation>>),
    GetDisputeResult(Id, oneshot::Sender<SignedDisputeResult>),
    GetCertificate(oneshot::Sender<Option<Certificate>>),
}

struct TableActor {
    config: VerifiedTableConfig,
    store: CashierStore,
    cashier: Cashier,
    /// Outbound connections: to each other cashier at its index in `config`, and then to the host.
    upstreams: ConnectionSet,
    /// The host's index in `upstreams`.
    host_index: usize,
    connections: ConnectionRegistry,
    payout_sender: watch::Sender<Option<Certificate>>,
    /// Suppresses repeats of a warning, which a host that keeps failing would cause indefinitely.
    last_warning: String,
}

fn encode_frame(message: &Mail) -> EncodedFrame {
    EncodedFrame::from_payload(encode(message))
}

/// Serves the table `table_id` from its stored state, until it is finished and idle.
pub async fn run_table(
    manager: &TableManager,
    table_id: Hash,
    inbox: &mut mpsc::Receiver<Command>,
) -> Result<(), Error> {
    let StoredTable { link, config, snapshot } =
        manager.store.load_table(table_id).await?.ok_or(Error::Stopped)?;
    let own_id = manager.identity.id();
    let escrow =
        ChainClient::resolve_escrow_terms(manager.config.chain_client.as_ref(), &config, own_id)?;
    let monitor = escrow
        .as_ref()
        .zip(config.find_cashier_index(own_id))
        .map(|((client, _), index)| EscrowMonitor::new(client.clone(), config.clone(), index));
    let signer = escrow.map(|(client, terms)| client.create_signer(terms));
    let cashier = Cashier::new(
        manager.identity.clone(),
        config.clone(),
        signer,
        snapshot.as_deref(),
        now_millis(),
    )?;
    let members = config.get_cashiers().map_or(&[][..], |cashiers| &cashiers.members);
    let peer_links = members.iter().map(|member| {
        cashiers::build_link(&member.url, table_id).ok().filter(|_| member.id != own_id)
    });
    let upstreams = if cashier.is_settled() {
        ConnectionSet::default()
    } else {
        ConnectionSet::open(peer_links.chain([Some(link)]))
    };
    let (payout_sender, certificates) = watch::channel(None);
    let (event_sender, payout_events) = mpsc::unbounded_channel();
    let payout_worker = PayoutWorker::new(manager.store.clone(), table_id, event_sender);
    let actor = TableActor {
        host_index: members.len(),
        config,
        store: manager.store.clone(),
        cashier,
        upstreams,
        connections: ConnectionRegistry::default(),
        payout_sender,
        last_warning: String::new(),
    };
    tokio::select! {
        result = actor.run_event_loop(inbox, payout_events) => result,
        Err(error) = payout_worker.run_payouts(monitor, certificates) => Err(error),
    }
}

impl TableActor {
    async fn run_event_loop(
        mut self,
        inbox: &mut mpsc::Receiver<Command>,
        mut payout_events: mpsc::UnboundedReceiver<PayoutEvent>,
    ) -> Result<(), Error> {
        let mut last_active = Instant::now();
        loop {
            self.drain_outputs().await?;
            let delay = self.cashier.next_wakeup(now_millis()).map_or(IDLE_TIMEOUT, |time| {
                Duration::from_millis(time.saturating_sub(now_millis()))
            });
            tokio::select! {
                (index, message) = self.upstreams.next_event() => {
                    self.handle_upstream_event(index, message.as_deref());
                }
                Some(command) = inbox.recv() => self.handle_command(command).await?,
                Some(event) = payout_events.recv() => match event {
                    PayoutEvent::Paid(player, total) => self.cashier.record_payment(player, total),
                    PayoutEvent::Vault(vault) => self.cashier.set_vault(vault),
                    PayoutEvent::Warning(reason) => self.log_warning(reason),
                },
                () = tokio::time::sleep(delay) => {}
            }
            if !(self.cashier.is_finished() && self.connections.is_empty()) {
                last_active = Instant::now();
            } else if last_active.elapsed() >= IDLE_TIMEOUT {
                return self.drain_outputs().await;
            }
        }
    }

    /// Handles a `message` from the upstream at `index`. `None` means that it has disconnected.
    fn handle_upstream_event(&mut self, index: usize, message: Option<&[u8]>) {
        let is_host = index == self.host_index;
        match message {
            Some(message) if is_host => self.cashier.handle_host_message(message, now_millis()),
            Some(message) => self.cashier.handle_peer_message(index, message, now_millis()),
            None if is_host => self.cashier.handle_host_disconnect(now_millis()),
            None => {}
        }
    }

    async fn handle_command(&mut self, command: Command) -> Result<(), Error> {
        match command {
            Command::Join { client_id, first_page, socket, reply } => {
                let outcome = self.handle_join(client_id, first_page, socket);
                // A session that has already ended will not send `Command::Leave`.
                if let Err(Some(JoinOutcome::Accepted(id))) = reply.send(outcome) {
                    self.connections.remove_connection(id);
                }
            }
            Command::Leave(id) => self.connections.remove_connection(id),
            Command::Message(client_id, message) => {
                self.cashier.handle_client_message(client_id, message, now_millis());
            }
            Command::SubmitDispute(dispute, reply) => {
                let player = dispute.player;
                let result = self.cashier.handle_dispute(dispute, now_millis());
                // The dispute's effects must be stored before a signed result is returned.
                self.drain_outputs().await?;
                let _ = reply
                    .send(result.map(|()| self.cashier.get_dispute_result(player, now_millis())));
            }
            Command::GetDisputeResult(player, reply) => {
                let _ = reply.send(self.cashier.get_dispute_result(player, now_millis()));
            }
            Command::GetCertificate(reply) => {
                let _ = reply.send(self.cashier.get_certificate().cloned());
            }
        }
        Ok(())
    }

    fn handle_join(
        &mut self,
        client_id: Id,
        first_page: u64,
        socket: SocketHandle,
    ) -> Option<JoinOutcome> {
        let table = self.cashier.table();
        let open_page = table.get_position().page;
        if first_page < open_page {
            return Some(JoinOutcome::Behind { first_page, open_page });
        }
        let is_member = table.state().find_seat(client_id).is_some()
            || self.config.find_cashier_index(client_id).is_some()
            || client_id == table.state().owner;
        let id = admit_connection(&mut self.connections, client_id, is_member, socket)?;
        for message in self.cashier.build_sync_messages(client_id) {
            self.connections.send_frame(id, &encode_frame(&message));
        }
        Some(JoinOutcome::Accepted(id))
    }

    /// Executes the cashier's pending outputs in order, so that a write completes before the
    /// messages that depend on it are sent.
    async fn drain_outputs(&mut self) -> Result<(), Error> {
        for client_id in self.connections.take_presence_changes() {
            let is_connected = self.connections.iter_by_client(client_id).next().is_some();
            self.cashier.set_connected(client_id, is_connected, now_millis());
        }
        while let Some(output) = self.cashier.poll(now_millis()) {
            match output {
                CashierOutput::Persist { pages, snapshot } => {
                    let is_finished = self.cashier.is_finished();
                    self.store
                        .persist_table(self.config.id(), &pages, &snapshot, is_finished)
                        .await?;
                }
                CashierOutput::ToHost(message) => {
                    self.upstreams.send_message(self.host_index, encode(&message));
                }
                CashierOutput::ToPeer(index, message) => {
                    self.upstreams.send_message(index, encode(&message));
                }
                CashierOutput::Broadcast(message) => {
                    self.connections.broadcast_frame(&encode_frame(&message), |_| true);
                }
                CashierOutput::BroadcastToPeers(message) => {
                    let is_peer = |client_id| self.config.find_cashier_index(client_id).is_some();
                    self.connections.broadcast_frame(&encode_frame(&message), is_peer);
                }
                CashierOutput::Pay(certificate) => {
                    self.payout_sender.send_replace(Some(*certificate));
                }
                CashierOutput::Reconnect(reason) => {
                    self.upstreams.force_reconnect(self.host_index);
                    self.log_warning(reason.to_string());
                }
                CashierOutput::Warn(reason) => self.log_warning(reason.to_string()),
            }
        }
        if self.cashier.is_settled() && !self.upstreams.is_empty() {
            tracing::info!(table = format_short_id(self.config.id()), "the table has closed");
            self.upstreams = ConnectionSet::default();
        }
        Ok(())
    }

    fn log_warning(&mut self, reason: String) {
        if reason != self.last_warning {
            // `reason` may contain text from the host, so it is logged with escapes.
            tracing::warn!(table = format_short_id(self.config.id()), ?reason, "table warning");
            self.last_warning = reason;
        }
    }
}

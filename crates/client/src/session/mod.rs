//! The event loop that connects one [`Seat`] to its host, its cashiers and its storage.

mod counter_file;
mod storage;
#[cfg(test)]
mod tests;

use std::convert::Infallible;
use std::future::pending;
use std::pin::pin;
use std::time::Duration;

use cutcard_platform::{now_millis, read_wall_clock};
use cutcard_presentation::View;
use cutcard_protocol::messages::Role;
use cutcard_protocol::{
    Decision, Hash, Identity, MisbehaviorEvidence, Notice, Output, Seat, Violation, encode,
};
use cutcard_transport::{ConnectionSet, Error as TransportError, ReconnectingSocket};
use tokio::time::{Instant, sleep_until};

use self::storage::SessionStorage;
use crate::{Error, Home, Link, cashiers};

/// How often the seat is given the wall clock, so that it can detect a suspension.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);

/// How many consecutive connection failures end a session that has never received its table. The
/// delays between them total about 3 s.
const MAX_INITIAL_ATTEMPTS: u32 = 7;

/// The result of [`Session::next_output_or`].
#[derive(Debug)]
pub enum SessionEvent<T> {
    /// An event, a turn, a notice, or the reason for a reconnection.
    Output(Output),
    /// The value of the `other` future.
    Other(T),
}

/// One identity's connection to one table. It persists state before it sends, and reconnects
/// automatically.
pub struct Session {
    link: Link,
    seat: Seat,
    /// `None` for an observer.
    storage: Option<SessionStorage>,
    host: ReconnectingSocket,
    /// Empty until the table's configuration has arrived, and at a table without cashiers.
    cashiers: ConnectionSet,
    last_heartbeat: Instant,
}

impl Session {
    /// Returns a player's session, which resumes from the state of `identity` in `home`. Fails with
    /// [`Error::SeatInUse`] if another session holds that seat.
    pub async fn play(link: Link, identity: Identity, home: &Home) -> Result<Self, Error> {
        let (storage, seat) = SessionStorage::open(home, link.table, identity).await?;
        Ok(Self::from_seat(link, seat, Some(storage)))
    }

    /// Returns a session that watches, chats and makes requests, but is dealt no cards and stores
    /// nothing.
    pub fn new_observer(link: Link, identity: Identity) -> Self {
        let seat = Seat::new(identity, link.table, Role::Observer).with_eager_verification();
        Self::from_seat(link, seat, None)
    }

    fn from_seat(link: Link, seat: Seat, storage: Option<SessionStorage>) -> Self {
        Self {
            host: ReconnectingSocket::new(link.to_string()),
            link,
            seat,
            storage,
            cashiers: ConnectionSet::default(),
            last_heartbeat: Instant::now(),
        }
    }

    /// Configures the session for an interactive display. See [`Seat::with_eager_verification`].
    pub fn with_eager_verification(self) -> Self {
        Self { seat: self.seat.with_eager_verification(), ..self }
    }

    /// Returns the seat, for reading the table or submitting requests.
    pub fn seat_mut(&mut self) -> &mut Seat {
        &mut self.seat
    }

    /// Returns the current view of the table, or `None` until the table has been received.
    pub fn build_view(&self) -> Option<View> {
        cutcard_presentation::build_view(&self.seat, now_millis())
    }

    /// Applies `decision` to the turn whose id is `turn`. The next call to
    /// [`Session::next_output_or`] sends it.
    pub fn apply_decision(&mut self, turn: Hash, decision: &Decision) -> Result<(), Violation> {
        self.seat.submit_decision(turn, decision, &mut rand::rng())
    }

    /// Writes all pending changes. Call it before dropping the session, or the last entries are
    /// not stored.
    pub async fn persist_changes(&mut self) -> Result<(), Error> {
        let Some(storage) = &mut self.storage else { return Ok(()) };
        storage.persist_changes(&mut self.seat).await
    }

    /// Runs the seat until it has an output for the caller.
    pub async fn next_output(&mut self) -> Result<Output, Error> {
        let SessionEvent::Output(output) = self.next_output_or(pending::<Infallible>()).await?;
        Ok(output)
    }

    /// Runs the seat until it has an output for the caller, or until `other` completes while the
    /// seat is idle. `other` is dropped if it has not completed.
    ///
    /// This future is not cancel-safe. Pass any other future to wait for as `other`.
    pub async fn next_output_or<T>(
        &mut self,
        other: impl Future<Output = T>,
    ) -> Result<SessionEvent<T>, Error> {
        let mut other = pin!(other);
        loop {
            self.record_heartbeat();
            if let Some(output) = self.drain_outputs().await? {
                return Ok(SessionEvent::Output(output));
            }
            self.connect_cashiers();
            let wakeup = self.compute_next_wakeup();
            let timer = sleep_until(wakeup.unwrap_or_else(Instant::now));
            let received = tokio::select! {
                biased;
                value = &mut other => return Ok(SessionEvent::Other(value)),
                received = self.receive_message() => received,
                () = timer, if wakeup.is_some() => Ok(None),
            };
            // The process may have been suspended during the wait.
            self.record_heartbeat();
            match received {
                Ok(Some(message)) => self.seat.handle_message(&message, now_millis()),
                Ok(None) => {}
                Err(error) => {
                    return self.handle_disconnect(error.into()).map(SessionEvent::Output);
                }
            }
            if self.get_persist_deadline().is_some_and(|deadline| deadline <= Instant::now()) {
                self.persist_changes().await?;
            }
        }
    }

    fn record_heartbeat(&mut self) {
        self.last_heartbeat = Instant::now();
        self.seat.record_wall_clock(now_millis(), read_wall_clock());
    }

    /// Opens the cashier connections, as soon as the seat knows their URLs.
    fn connect_cashiers(&mut self) {
        if self.cashiers.is_empty() && !self.seat.cashier_urls().is_empty() {
            let urls = self.seat.cashier_urls().into_iter();
            let links = urls.map(|url| cashiers::build_link(url, self.link.table).ok());
            self.cashiers = ConnectionSet::open(links);
        }
    }

    fn get_persist_deadline(&self) -> Option<Instant> {
        self.storage.as_ref()?.persist_deadline()
    }

    fn compute_next_wakeup(&self) -> Option<Instant> {
        let seat_wakeup = self
            .seat
            .next_wakeup()
            .map(|time| Instant::now() + Duration::from_millis(time.saturating_sub(now_millis())));
        // A wakeup cancels a connection attempt, so there are no heartbeats while disconnected.
        let heartbeat = self.host.is_connected().then(|| self.last_heartbeat + HEARTBEAT_INTERVAL);
        [seat_wakeup, self.get_persist_deadline(), heartbeat].into_iter().flatten().min()
    }

    /// Waits for input on any connection. Returns a message from the host, and passes a cashier's
    /// event directly to the seat.
    async fn receive_message(&mut self) -> Result<Option<Vec<u8>>, TransportError> {
        // The polling order is random, so that continuous host traffic cannot starve the cashiers.
        tokio::select! {
            received = self.host.receive_message() => received,
            (index, message) = self.cashiers.next_event() => {
                match message {
                    Some(message) => self.seat.receive_from_cashier(index, &message, now_millis()),
                    None => self.seat.cashier_disconnected(index),
                }
                Ok(None)
            }
        }
    }

    /// Performs the seat's I/O outputs, and returns the first output that is for the caller.
    async fn drain_outputs(&mut self) -> Result<Option<Output>, Error> {
        loop {
            // Not `while let`, which would hold the `!Send` generator across the awaits below.
            let Some(output) = self.seat.poll(now_millis(), &mut rand::rng()) else {
                return Ok(None);
            };
            match output {
                Output::Store(change) => {
                    if let Some(storage) = &mut self.storage {
                        storage.queue_change(change);
                    }
                }
                Output::Send(message) => {
                    self.prepare_send().await?;
                    if let Err(error) = self.host.send_message(encode(&message)).await {
                        return self.handle_disconnect(error.into()).map(Some);
                    }
                }
                Output::Mail { cashier, mail } => {
                    self.prepare_send().await?;
                    self.cashiers.send_message(cashier, encode(&mail));
                }
                Output::Reconnect(reason) => {
                    return self.handle_disconnect(Error::ReconnectRequested { reason }).map(Some);
                }
                Output::Dismissed(reason) => {
                    self.persist_changes().await?;
                    return Err(match self.seat.get_closing_certificate() {
                        Some(_) => Error::Settled { reason },
                        None => Error::Disconnected { reason },
                    });
                }
                Output::Misbehavior(evidence) => {
                    return Err(self.report_misbehavior(*evidence).await);
                }
                Output::Notice(Notice::CaughtUp) => {
                    self.host.reset_backoff();
                    if let Some(storage) = &self.storage
                        && let Some(table) = self.seat.get_table()
                    {
                        storage.record_table(&self.link, &table.config().settings)?;
                    }
                    return Ok(Some(output));
                }
                output => return Ok(Some(output)),
            }
        }
    }

    async fn prepare_send(&mut self) -> Result<(), Error> {
        let Some(storage) = &mut self.storage else { return Ok(()) };
        storage.prepare_send(&mut self.seat).await
    }

    /// Schedules a reconnection and returns the output that reports it, or fails with `error`.
    fn handle_disconnect(&mut self, error: Error) -> Result<Output, Error> {
        let failure_count = self.host.schedule_reconnect();
        self.seat.handle_disconnect();
        let is_not_found =
            matches!(error, Error::Transport(TransportError::Status { status: 404, .. }));
        // A seat that knows its table retries indefinitely, because the host may be restarting.
        if self.seat.get_table().is_none()
            && (is_not_found || failure_count >= MAX_INITIAL_ATTEMPTS)
        {
            return Err(error);
        }
        Ok(Output::Reconnect(error.to_string()))
    }

    /// Saves `evidence` and returns the error that ends the session. Storage errors are ignored,
    /// so that they cannot hide the misbehavior.
    async fn report_misbehavior(&mut self, evidence: MisbehaviorEvidence) -> Error {
        let _ = self.persist_changes().await;
        std::mem::take(&mut self.cashiers).close_all().await;
        let paths = self.storage.as_ref().and_then(|storage| storage.save_evidence(&evidence));
        Error::Misbehavior { violation: Box::new(evidence.violation), evidence: paths }
    }
}

//! The bindings of [`cutcard_protocol::Seat`]. Its outputs become calls on an [`OutputSink`].
//!
//! Every `now` is a monotonic time in milliseconds, and every `wall_clock` is `Date.now()`.

use std::collections::BTreeSet;

use cutcard_histories::HandSummary;
use cutcard_presentation::web::{AccountView, SeatEvent, TableView};
use cutcard_presentation::{build_view, describe_event, format_settlement_csv};
use cutcard_protocol::funding::{Address, Certificate};
use cutcard_protocol::ledger::{self, Page};
use cutcard_protocol::{
    Entry, Event, Identity, Millis, Output, RuntimeCounter, Store, StoredPage, Table, decode,
    encode, encode_ledger_ends,
};
use rand::rngs::StdRng;
use wasm_bindgen::prelude::*;

use crate::purchase::{check_deposit, check_duplicate};
use crate::{create_rng, to_json};

/// Why the seat rejects a call.
#[derive(Debug, thiserror::Error)]
enum CallError {
    #[error("the table is not known yet")]
    TableUnknown,
    #[error("the table has changed again: review the new values")]
    ConsentChanged,
}

#[wasm_bindgen]
extern "C" {
    /// Receives a seat's outputs in order. A byte slice is valid only during the call.
    pub type OutputSink;
    #[wasm_bindgen(method, js_name = appendRecord)]
    fn append_record(this: &OutputSink, record: &[u8]);
    #[wasm_bindgen(method, js_name = clearRecords)]
    fn clear_records(this: &OutputSink);
    #[wasm_bindgen(method, js_name = storePage)]
    fn store_page(this: &OutputSink, page: f64, frame: &[u8]);
    #[wasm_bindgen(method, js_name = storeCertificate)]
    fn store_certificate(this: &OutputSink, certificate: &[u8]);
    #[wasm_bindgen(method, js_name = storeHandSummary)]
    fn store_hand_summary(this: &OutputSink, page: f64, json: &str);
    #[wasm_bindgen(method, js_name = sendToHost)]
    fn send_to_host(this: &OutputSink, message: &[u8]);
    #[wasm_bindgen(method, js_name = sendToCashier)]
    fn send_to_cashier(this: &OutputSink, cashier_index: usize, message: &[u8]);
    #[wasm_bindgen(method, js_name = emitEvent)]
    fn emit_event_json(this: &OutputSink, json: &str);
    #[wasm_bindgen(method, js_name = reportMisbehavior)]
    fn report_misbehavior(this: &OutputSink, message: &str, local: &[u8], host: &[u8]);
}

impl OutputSink {
    fn emit_event(&self, event: &SeatEvent) -> Result<(), JsError> {
        self.emit_event_json(&to_json(event)?);
        Ok(())
    }

    /// Announces `event`. If it ends a hand, stores a summary that counts the `closed_entries`.
    fn handle_table_event(&self, event: &Event, closed_entries: &[Entry]) -> Result<(), JsError> {
        let lines = describe_event(event);
        if !lines.is_empty() {
            let starts_hand = matches!(event, Event::HandBegan(_));
            self.emit_event(&SeatEvent::Announcement { lines, starts_hand })?;
        }
        if let Event::HandEnded(record) = event {
            let summary = to_json(&HandSummary::new(record, closed_entries))?;
            self.store_hand_summary(record.page as f64, &summary);
        }
        Ok(())
    }
}

/// The stored records of a seat, oldest first.
#[wasm_bindgen]
#[derive(Default)]
pub struct SeatRecords(Vec<Vec<u8>>);

#[wasm_bindgen]
impl SeatRecords {
    /// Creates an empty list.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends `record`.
    pub fn push(&mut self, record: Vec<u8>) {
        self.0.push(record);
    }

    /// Encodes the bytes before (`end_index` 0) or after (1) the stored pages in the player's own
    /// ledger. `first_page` is the number of the first stored page, if there is one.
    #[wasm_bindgen(js_name = encodeLedgerEnd)]
    pub fn encode_ledger_end(
        &self,
        end_index: usize,
        first_page: Option<f64>,
    ) -> Result<Vec<u8>, JsError> {
        let ends = encode_ledger_ends(&self.0, first_page.map(|page| page as u64))?;
        Ok(ends.into_iter().nth(end_index).unwrap_or_default())
    }
}

/// One identity at one table.
#[wasm_bindgen]
pub struct Seat {
    seat: cutcard_protocol::Seat,
    rng: StdRng,
    /// The indexes of the cashiers whose current connection has delivered a message.
    connected_cashiers: BTreeSet<usize>,
    /// The payout address that this browser has chosen.
    payout: Option<Address>,
}

#[wasm_bindgen]
impl Seat {
    /// Restores a seat from `records`. It forfeits a stored hand that is too old at `wall_clock`.
    #[wasm_bindgen(constructor)]
    pub fn new(
        secret: &str,
        table: &str,
        records: SeatRecords,
        now: f64,
        wall_clock: f64,
    ) -> Result<Self, JsError> {
        let identity = Identity::import_secret(secret)?;
        let mut seat = cutcard_protocol::Seat::from_records(identity, table.parse()?, &records.0)?;
        seat.check_rollback(RuntimeCounter::Unsupported, now as Millis, wall_clock as Millis);
        Ok(Self {
            seat: seat.with_eager_verification(),
            rng: create_rng(),
            connected_cashiers: BTreeSet::new(),
            payout: None,
        })
    }

    /// Gives the seat the monotonic and the wall-clock time. Call it about once a second.
    #[wasm_bindgen(js_name = recordWallClock)]
    pub fn record_wall_clock(&mut self, now: f64, wall_clock: f64) {
        self.seat.record_wall_clock(now as Millis, wall_clock as Millis);
    }

    /// Loads stored name pins, oldest first, and skips any that is unreadable.
    #[wasm_bindgen(js_name = loadNamePins)]
    pub fn load_name_pins(&mut self, pins: Vec<String>) {
        self.seat.load_name_pins(pins.iter().flat_map(|pin| serde_json::from_str(pin)));
    }

    /// Returns the name pins created since the last call, each as JSON.
    #[wasm_bindgen(js_name = takeNewNamePins)]
    pub fn take_new_name_pins(&mut self) -> Result<Vec<String>, JsError> {
        self.seat.take_new_name_pins().iter().map(to_json).collect()
    }

    /// Accepts the `displayed` consent. It fails if the required consent has changed since.
    #[wasm_bindgen(js_name = acceptConsent)]
    pub fn accept_consent(&mut self, displayed: &str) -> Result<(), JsError> {
        let is_accepted = self.seat.accept_consent(&serde_json::from_str(displayed)?);
        if is_accepted { Ok(()) } else { Err(CallError::ConsentChanged.into()) }
    }

    /// Processes an encoded `message` from the host.
    #[wasm_bindgen(js_name = handleHostMessage)]
    pub fn handle_host_message(&mut self, message: &[u8], now: f64) {
        self.seat.handle_message(message, now as Millis);
    }

    /// Records that the connection to the host has closed.
    #[wasm_bindgen(js_name = handleHostDisconnect)]
    pub fn handle_host_disconnect(&mut self) {
        self.seat.handle_disconnect();
    }

    /// Returns the URLs of the outside cashiers by index, or none until the table is known.
    #[wasm_bindgen(js_name = getCashierUrls)]
    pub fn get_cashier_urls(&self) -> Vec<String> {
        self.seat.cashier_urls().into_iter().map(str::to_owned).collect()
    }

    /// Processes an encoded `message` from the cashier at `cashier_index`.
    #[wasm_bindgen(js_name = handleCashierMessage)]
    pub fn handle_cashier_message(&mut self, cashier_index: usize, message: &[u8], now: f64) {
        self.connected_cashiers.insert(cashier_index);
        self.seat.receive_from_cashier(cashier_index, message, now as Millis);
    }

    /// Records that the connection to the cashier at `cashier_index` has closed.
    #[wasm_bindgen(js_name = handleCashierDisconnect)]
    pub fn handle_cashier_disconnect(&mut self, cashier_index: usize) {
        self.connected_cashiers.remove(&cashier_index);
        self.seat.cashier_disconnected(cashier_index);
    }

    /// Sets the `address` to which the escrow pays this player.
    #[wasm_bindgen(js_name = setPayout)]
    pub fn set_payout(&mut self, address: &str) -> Result<(), JsError> {
        let address: Address = address.parse().map_err(JsError::new)?;
        self.payout = Some(address);
        self.seat.set_payout(address);
        Ok(())
    }

    /// Encodes the signed table configuration, for the wallet module.
    #[wasm_bindgen(js_name = encodeTableConfig)]
    pub fn encode_table_config(&self) -> Result<Vec<u8>, JsError> {
        let table = self.seat.get_table().ok_or(CallError::TableUnknown)?;
        Ok(encode(table.config().as_signed()))
    }

    /// Encodes the certificate in the open page, if it has one, for the wallet module.
    #[wasm_bindgen(js_name = encodeCertificate)]
    pub fn encode_certificate(&self) -> Vec<u8> {
        encode(&self.seat.certificate())
    }

    /// Responds to the turn with id `turn`. It fails if that turn is over or `decision` is illegal.
    #[wasm_bindgen(js_name = submitDecision)]
    pub fn submit_decision(&mut self, turn: &str, decision: &str) -> Result<(), JsError> {
        let decision = serde_json::from_str(decision)?;
        Ok(self.seat.submit_decision(turn.parse()?, &decision, &mut self.rng)?)
    }

    /// Queues `request` for the host. It fails if that repeats a pending purchase or refund.
    #[wasm_bindgen(js_name = submitRequest)]
    pub fn submit_request(&mut self, request: &str) -> Result<(), JsError> {
        // Parsing through a `Value` keeps the line and column out of the error for an invalid name.
        let request = serde_json::from_value(serde_json::from_str(request)?)?;
        check_duplicate(&request, self.seat.iter_pending_requests())?;
        self.seat.submit_request(request);
        Ok(())
    }

    /// Fails if a deposit could not be played now.
    #[wasm_bindgen(js_name = checkDeposit)]
    pub fn check_deposit(&self) -> Result<(), JsError> {
        let view = build_view(&self.seat, 0).ok_or(CallError::TableUnknown)?;
        Ok(check_deposit(&view)?)
    }

    /// Signs and queues a chat message. It fails if `text` is not valid chat text.
    #[wasm_bindgen(js_name = sendChat)]
    pub fn send_chat(&mut self, text: &str) -> Result<(), JsError> {
        self.seat.send_chat(text.parse()?, &mut self.rng);
        Ok(())
    }

    /// Returns the time at which to call `drainOutputs` again if no input arrives first.
    #[wasm_bindgen(js_name = getNextWakeup)]
    pub fn get_next_wakeup(&self) -> Option<f64> {
        self.seat.next_wakeup().map(|time| time as f64)
    }

    /// Passes every output that is due at `now` to `sink`.
    #[wasm_bindgen(js_name = drainOutputs)]
    pub fn drain_outputs(&mut self, now: f64, sink: &OutputSink) -> Result<(), JsError> {
        // The seat outputs a closed page before the event that ends its hand.
        let mut closed_entries = Vec::new();
        while let Some(output) = self.seat.poll(now as Millis, &mut self.rng) {
            match output {
                Output::Store(Store::Append(record)) => sink.append_record(&record),
                Output::Store(Store::StartPage { closed, record }) => {
                    if let Some(page) = closed {
                        closed_entries = self.store_closed_page(&page, sink)?;
                    }
                    sink.clear_records();
                    sink.append_record(&record);
                }
                Output::Send(message) => sink.send_to_host(&encode(&message)),
                Output::Mail { cashier, mail } => sink.send_to_cashier(cashier, &encode(&mail)),
                Output::Event(event) => sink.handle_table_event(&event, &closed_entries)?,
                // The table view carries the turn.
                Output::Decide(_) => {}
                Output::Notice(notice) => {
                    if let Some(event) = SeatEvent::from_notice(&self.seat, notice) {
                        sink.emit_event(&event)?;
                    }
                }
                Output::Reconnect(_) => sink.emit_event(&SeatEvent::Reconnect)?,
                Output::Dismissed(reason) => sink.emit_event(&SeatEvent::Dismissed { reason })?,
                Output::Misbehavior(evidence) => sink.report_misbehavior(
                    &evidence.violation.to_string(),
                    &evidence.local_ledger,
                    &evidence.host_ledger,
                ),
            }
        }
        Ok(())
    }

    /// Stores `stored` and, at a table with an escrow, its certificate. Returns its entries.
    fn store_closed_page(
        &self,
        stored: &StoredPage,
        sink: &OutputSink,
    ) -> Result<Vec<Entry>, JsError> {
        sink.store_page(stored.number as f64, &ledger::encode_page_frame(&stored.bytes));
        let page = decode::<Page>(&stored.bytes)?;
        let certificate = self
            .seat
            .get_table()
            .map(Table::config)
            .filter(|config| config.get_escrow().is_some())
            .and_then(|config| Certificate::in_page(config, &page));
        // The wallet module decodes an `Option`, which is also what a cashier serves.
        if certificate.is_some() {
            sink.store_certificate(&encode(&certificate));
        }
        Ok(page.entries)
    }

    /// Returns the `TableView` at `now`, once the host has sent the table.
    #[wasm_bindgen(js_name = buildTableView)]
    pub fn build_table_view(&self, now: f64) -> Result<Option<String>, JsError> {
        let account = AccountView::new(&self.seat, self.payout);
        let Some(mut table_view) =
            TableView::new(&self.seat, now as Millis, &self.connected_cashiers, account)
        else {
            return Ok(None);
        };
        table_view.deposit_error =
            check_deposit(&table_view.view).err().map(|error| error.to_string());
        to_json(&table_view).map(Some)
    }

    /// Returns the player's `AccountView`.
    #[wasm_bindgen(js_name = buildAccountView)]
    pub fn build_account_view(&self) -> Result<String, JsError> {
        to_json(&AccountView::new(&self.seat, self.payout))
    }

    /// Returns the settlement as CSV, once the host has sent the table.
    #[wasm_bindgen(js_name = formatSettlementCsv)]
    pub fn format_settlement_csv(&self) -> Option<String> {
        self.seat.compute_settlement().as_ref().map(format_settlement_csv)
    }
}

//! The WebAssembly bindings of the escrow client.
//!
//! It is a separate module from the seat's, so that a table with play chips never loads it.

use cutcard_chains::escrow::{self, QueryInterrupt, Reading, Survey, Terms};
use cutcard_protocol::{SignedTableConfig, VerifiedTableConfig, decode};
use wasm_bindgen::prelude::*;

/// The verified configuration of a table that uses Cutcard's escrow.
#[wasm_bindgen]
pub struct TableConfig(VerifiedTableConfig);

#[wasm_bindgen]
impl TableConfig {
    /// Decodes and verifies `signed_config`. It fails unless that names Cutcard's escrow contract.
    #[wasm_bindgen(constructor)]
    pub fn new(signed_config: &[u8]) -> Result<Self, JsError> {
        let config = decode::<SignedTableConfig>(signed_config)?.verify()?;
        Terms::from_config(&config)?;
        Ok(Self(config))
    }

    /// Returns each `TrustRow` that a player must be shown before a deposit.
    #[wasm_bindgen(js_name = buildTrustRows)]
    pub fn build_trust_rows(&self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&escrow::build_trust_rows(&self.0))?)
    }

    /// Formats the price of `chips` in the table's asset.
    #[wasm_bindgen(js_name = formatPrice)]
    pub fn format_price(&self, chips: f64) -> Result<String, JsError> {
        Ok(Terms::from_config(&self.0)?.format_price(chips as u64))
    }

    /// Starts a query of the account of `id`, of which the table has drawn `drawn` chips.
    #[wasm_bindgen(js_name = startAccountQuery)]
    pub fn start_account_query(
        &self,
        id: &str,
        payout: Option<String>,
        drawn: f64,
    ) -> Result<AccountQuery, JsError> {
        let payout = payout.map(|payout| payout.parse()).transpose().map_err(JsError::new)?;
        Ok(AccountQuery(Survey::new(self.0.clone(), id.parse()?, payout, drawn as u64)))
    }
}

/// The bindings of [`Survey`]: one read of an account, for which the caller does the I/O.
#[wasm_bindgen]
pub struct AccountQuery(Survey);

#[wasm_bindgen]
impl AccountQuery {
    /// Adds an encoded `certificate` from the player's own storage.
    #[wasm_bindgen(js_name = addCertificate)]
    pub fn add_certificate(&mut self, certificate: &[u8]) {
        self.0.offer(certificate);
    }

    /// Adds the unverified HTTP responses of the cashier at `cashier_index`.
    #[wasm_bindgen(js_name = addCashierResponses)]
    pub fn add_cashier_responses(&mut self, cashier_index: usize, info: &[u8], certificate: &[u8]) {
        self.0.hear(cashier_index, info, certificate);
    }

    /// Returns the next `RpcRequest` for the wallet, or `None` once the query is complete.
    #[wasm_bindgen(js_name = pollRequest)]
    pub fn poll_request(&self) -> Result<Option<String>, JsError> {
        match self.0.read() {
            Ok(_) => Ok(None),
            Err(QueryInterrupt::Request(request)) => Ok(Some(serde_json::to_string(&request)?)),
            Err(QueryInterrupt::Error(error)) => Err(error.into()),
        }
    }

    /// Records the wallet's `response` to the last request.
    #[wasm_bindgen(js_name = handleResponse)]
    pub fn handle_response(&mut self, response: &str) -> Result<(), JsError> {
        self.0.answer(serde_json::from_str(response)?);
        Ok(())
    }

    /// Returns the account's `Statement`.
    #[wasm_bindgen(js_name = buildStatement)]
    pub fn build_statement(&self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.get_snapshot()?.statement())?)
    }

    /// Returns the next transaction that `operation`, an `EscrowOperation`, requires.
    #[wasm_bindgen(js_name = planStep)]
    pub fn plan_step(&self, operation: &str) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.get_snapshot()?.step(serde_json::from_str(operation)?)?)?)
    }

    fn get_snapshot(&self) -> Result<Reading<'_>, JsError> {
        self.0.read().map_err(|_| JsError::new("the account query is not complete"))
    }
}

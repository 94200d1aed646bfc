//! The audit of a ledger file in the browser.

use std::io::{self, BufReader, Read};

use cutcard_histories::HandSummary;
use cutcard_presentation::format_settlement_csv;
use cutcard_presentation::web::AuditResult;
use cutcard_protocol::DealMode;
use cutcard_protocol::audit::{Audit, LedgerRequest};
use wasm_bindgen::prelude::*;

use crate::to_json;

/// The bytes of one read. Each read crosses into JavaScript and reports progress.
const READ_BUFFER_SIZE: usize = 256 << 10;

#[wasm_bindgen]
extern "C" {
    /// Supplies the bytes of a ledger, and receives the summary of each hand that passes.
    pub type AuditIo;
    #[wasm_bindgen(method, catch, js_name = readInto)]
    fn read_into(this: &AuditIo, buffer: &mut [u8]) -> Result<usize, JsValue>;
    #[wasm_bindgen(method, js_name = addHandSummary)]
    fn add_hand_summary(this: &AuditIo, json: &str);
}

impl Read for &AuditIo {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_into(buffer).map_err(|_| io::Error::other("the file cannot be read"))
    }
}

/// Audits the ledger that `io` supplies, and returns the `AuditResult`. For a download, `table`
/// and `page` are what was requested, and the ledger must match them.
#[wasm_bindgen(js_name = auditLedger)]
pub fn audit_ledger(
    io: &AuditIo,
    table: Option<String>,
    page: Option<String>,
) -> Result<String, JsError> {
    let source = BufReader::with_capacity(READ_BUFFER_SIZE, io);
    let page = page.map(|page| page.parse()).transpose()?;
    let mut audit = match table {
        Some(table) => Audit::for_request(source, LedgerRequest { table: table.parse()?, page })?,
        None => Audit::new(source)?,
    };
    while let Some(jobs) = audit.read_jobs(1)? {
        for checked in jobs.into_iter().filter_map(|job| audit.handle_outcome(job.run())) {
            if let Some(record) = checked.get_finished_hand() {
                io.add_hand_summary(&to_json(&HandSummary::new(record, &checked.page.entries))?);
            }
        }
    }
    let host = audit.config().map(|config| config.host);
    let conclusion = audit.conclude();
    let settlement = conclusion.compute_settlement().ok();
    let report = conclusion.report;
    to_json(&AuditResult {
        findings: report.findings.iter().map(ToString::to_string).collect(),
        host,
        warning: report.deal.and_then(DealMode::get_warning),
        settlement_csv: settlement.as_ref().map(format_settlement_csv),
        settlement,
        report,
    })
}

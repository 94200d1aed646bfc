//! Selection of a hand's report among the payloads that claim it.

use super::Severity::{Incomplete, Invalid, Warning};
use super::assemble::assemble_reports;
use super::{Event, Evidence, Finding, Hash, Report, duel};

/// Returns the hand's complete reports with their payload hashes. If there is none, `findings`
/// receives the reason.
pub(super) fn collect_reports(
    evidence: &Evidence,
    findings: &mut Vec<Finding>,
) -> Vec<(Report, Option<Hash>)> {
    let results = assemble_reports(&evidence.chunks, findings).into_iter();
    let candidates = results
        .map(|result| result.map(|assembled| (assembled.report, Some(assembled.payload_hash))));
    let mut reports = Vec::new();
    let mut failures = Vec::new();
    let mut duels = Vec::new();
    for candidate in
        candidates.chain(evidence.indexer_report.clone().map(|report| Ok((report, None))))
    {
        match candidate {
            Ok((report, _))
                if report.events.iter().all(|event| matches!(event, Event::Duel(_))) =>
            {
                duels.push(report)
            }
            Ok((report, hash)) => match report.find_settle() {
                Ok(_) => reports.push((report, hash)),
                Err(failure) => failures.push(failure),
            },
            Err(failure) => failures.push(failure),
        }
    }
    // fast.poker does not document whether a duel shares its hand's report, so a separate duel
    // report is not a conflict.
    for report in duels {
        findings.push(Warning.build_finding(
            "duel_report",
            "a duel has a report of its own, which the chain does not cover",
        ));
        duel::check_duels(&report, findings);
    }
    match reports.len() {
        0 if failures.is_empty() => {
            findings.push(Incomplete.build_finding("missing_hand", "no report settles it"))
        }
        0 => findings.append(&mut failures),
        1 => {}
        count => findings.push(Invalid.build_finding(
            "two_reports_for_one_hand",
            format!("it has {count} different reports"),
        )),
    }
    if let Some(failure) = failures.first() {
        let message = format!(
            "other payloads claim this hand and are ignored: {} ({})",
            failures.len(),
            failure.message
        );
        findings.push(Warning.build_finding("junk_chunk", message));
    }
    reports
}

//! A host's response is checked against the request and against the requester's own copy.

use std::assert_matches;

use cutcard_protocol::audit::{
    Audit, DownloadFilter, DownloadRejection, LedgerRequest, Report, RequestMismatch, UncheckedKind,
};
use cutcard_protocol::ledger::{self, ReadError};
use cutcard_protocol::{Check, Step, Trailer, Verdict, encode};

use super::{encode_ledger, play_three_hands};
use crate::sim::{Simulation, build_form};

fn build_request(sim: &Simulation, page: Option<u64>) -> LedgerRequest {
    LedgerRequest { table: sim.config.id(), page }
}

fn audit_response(request: LedgerRequest, response: &[u8]) -> Result<Report, ReadError> {
    let mut audit = Audit::for_request(response, request)?;
    while let Some(jobs) = audit.read_jobs(1)? {
        for job in jobs {
            audit.handle_outcome(job.run());
        }
    }
    Ok(audit.into_report())
}

fn audit_with_copy(request: LedgerRequest, response: &[u8], own_copy: &[u8]) -> Report {
    let mut report = audit_response(request, response).unwrap();
    request.check_extension(response, own_copy, &mut report).unwrap();
    report
}

/// Returns the bytes that pass the filter, and the rejection if there is one.
fn filter_response(
    request: LedgerRequest,
    response: &[u8],
    chunk_size: usize,
) -> (Vec<u8>, Option<DownloadRejection>) {
    let mut filter = DownloadFilter::new(request);
    let mut stored = Vec::new();
    for chunk in response.chunks(chunk_size) {
        filter.handle_chunk(chunk);
        loop {
            match filter.poll_frame() {
                Ok(Some(frame)) => stored.extend_from_slice(frame),
                Ok(None) => break,
                Err(rejection) => return (stored, Some(rejection)),
            }
        }
    }
    (stored, None)
}

#[test]
fn rejects_other_table_or_range() {
    let sim = play_three_hands();
    let other = Simulation::new(2, &build_form("NS", 2), 0);
    let excerpt = encode_ledger(&sim, 1, &[sim.get_page(1)]);
    for (page, response, expected) in [
        (None, &excerpt, RequestMismatch::Excerpt { actual: 1 }),
        (Some(2), &excerpt, RequestMismatch::FirstPage { expected: 2, actual: 1 }),
        (Some(0), &sim.host.encode_ledger(), RequestMismatch::ExtraPage { expected: 0 }),
        (
            None,
            &other.host.encode_ledger(),
            RequestMismatch::Table { expected: sim.config.id(), actual: other.config.id() },
        ),
    ] {
        let request = build_request(&sim, page);
        assert_matches!(
            audit_response(request, response),
            Err(ReadError::Mismatch(actual))
                if actual == expected
        );
        let (_, rejection) = filter_response(request, response, 4096);
        assert_matches!(
            rejection,
            Some(DownloadRejection::Response(ReadError::Mismatch(actual)))
                if actual == expected
        );
    }
    assert_eq!(
        audit_response(build_request(&sim, Some(1)), &excerpt).unwrap().verdict,
        Verdict::Valid
    );
}

#[test]
fn trailer_without_requested_page_is_incomplete() {
    let sim = play_three_hands();
    let trailer = Trailer::new(&sim.host.identity, sim.config.id(), &sim.get_page(2).initial_state);
    let response =
        [ledger::encode_start(sim.config.as_signed(), 2), ledger::encode_end(None, &trailer)]
            .concat();
    let report = audit_response(build_request(&sim, Some(2)), &response).unwrap();
    assert_eq!(report.verdict, Verdict::Incomplete);
    assert_eq!(report.findings[0].check, Check::Range);
}

#[test]
fn filter_passes_ledger_in_any_chunk_size() {
    let mut sim = play_three_hands();
    sim.run_until_step(Step::Shuffle);
    let response = sim.host.encode_ledger();
    for chunk_size in [1, 7, response.len()] {
        let (stored, rejection) = filter_response(build_request(&sim, None), &response, chunk_size);
        assert_matches!(rejection, None);
        assert_eq!(stored, response);
    }
}

#[test]
fn filter_stops_at_first_invalid_frame() {
    let sim = play_three_hands();
    let request = build_request(&sim, None);
    assert_matches!(
        filter_response(request, b"X", 1).1,
        Some(DownloadRejection::Response(ReadError::NotALedger))
    );

    let prefix = [
        ledger::encode_start(sim.config.as_signed(), 0),
        ledger::encode_page_frame(&encode(sim.get_page(0))),
    ]
    .concat();
    let mut unsigned_page = sim.get_page(1).clone();
    unsigned_page.entries.swap(1, 2);
    for (frame, expected) in [
        (vec![0; 5], Check::Encoding),
        (vec![2, 0xff, 0xff, 0xff, 0xff], Check::Encoding),
        (ledger::encode_page_frame(&[0xff; 100]), Check::Encoding),
        (ledger::encode_page_frame(&encode(sim.get_page(0))), Check::Opening),
        (ledger::encode_page_frame(&encode(&unsigned_page)), Check::Signature),
        (vec![4, 1, 0, 0, 0, 0], Check::Trailer),
    ] {
        let (stored, rejection) = filter_response(request, &[&prefix[..], &frame].concat(), 4096);
        assert_matches!(
            rejection,
            Some(DownloadRejection::Frame(violation))
                if violation.check == expected
        );
        assert_eq!(stored, prefix);
    }
}

#[test]
fn ledger_shorter_than_own_copy_is_incomplete() {
    let sim = play_three_hands();
    let whole = sim.host.encode_ledger();
    let prefix = encode_ledger(&sim, 0, &[sim.get_page(0)]);
    let late_copy = encode_ledger(&sim, 2, &[sim.get_page(2)]);
    for own_copy in [&whole, &late_copy] {
        let report = audit_with_copy(build_request(&sim, None), &prefix, own_copy);
        assert_eq!(report.verdict, Verdict::Incomplete);
        assert_eq!(report.findings[0].check, Check::Range);
    }
    assert_eq!(audit_with_copy(build_request(&sim, None), &whole, &prefix).verdict, Verdict::Valid);
    assert_eq!(
        audit_with_copy(build_request(&sim, Some(0)), &prefix, &whole).verdict,
        Verdict::Valid
    );
}

#[test]
fn prefix_of_closed_page_is_incomplete() {
    let sim = play_three_hands();
    let mut page = sim.get_page(1).clone();
    page.entries.truncate(2);
    let report = audit_with_copy(
        build_request(&sim, Some(1)),
        &sim.host.encode_excerpt(page),
        &sim.host.encode_ledger(),
    );
    assert_eq!(report.verdict, Verdict::Incomplete);
}

#[test]
fn missing_open_page_is_unchecked() {
    let mut sim = play_three_hands();
    sim.run_until_step(Step::Shuffle);
    let closed_pages = encode_ledger(&sim, 0, &Vec::from_iter(&sim.host.closed));
    let own_copy = sim.host.encode_ledger();
    sim.host.open.entries.pop();
    let shorter_open_page = sim.host.encode_excerpt(sim.host.open.clone());
    for (page, response) in [(None, closed_pages), (Some(sim.get_state().page), shorter_open_page)]
    {
        let report = audit_with_copy(build_request(&sim, page), &response, &own_copy);
        assert_eq!(report.verdict, Verdict::Valid);
        assert_matches!(
            report.unchecked.last().unwrap().kind(),
            UncheckedKind::MissingOpenEntries { .. }
        );
    }
}

#[test]
fn fork_from_own_copy_is_invalid() {
    let sim = play_three_hands();
    let mut page = sim.get_page(1).clone();
    page.entries.truncate(2);
    let own_copy = sim.host.encode_excerpt(sim.with_unseated_request(page));
    let report = audit_with_copy(build_request(&sim, None), &sim.host.encode_ledger(), &own_copy);
    assert_eq!(report.verdict, Verdict::Invalid);
    assert_eq!(report.findings[0].check, Check::Fork);
}

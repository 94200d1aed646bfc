//! Raises disputes at a table's cashiers, and combines their results.

mod evidence;

use std::collections::BTreeSet;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use cutcard_protocol::funding::{
    CashierMember, CheckpointAccount, Claim, ClaimKind, DisputeRequest, DisputeResult, Outcome,
    Reason, SignedDisputeResult,
};
use cutcard_protocol::{Id, Identity, VerifiedTableConfig};
use cutcard_rules::Chips;
use futures_util::future::join_all;
use serde::Serialize;

pub use self::evidence::{Evidence, EvidenceError};
use crate::{Error, cashiers};

const MAX_POLL_DELAY: Duration = Duration::from_secs(5);

/// What the cashiers say of one player's dispute.
#[derive(Serialize)]
pub struct QuorumResult {
    /// The outcome on which a quorum agrees, or else `Pending`.
    pub outcome: Outcome,
    /// The total paid to the player, if a quorum agrees.
    pub chips: Option<Chips>,
    /// Each cashier's signed result, in the configuration's order.
    pub findings: Vec<SignedDisputeResult>,
    /// The errors of the cashiers that gave no result.
    pub failures: Vec<String>,
}

/// One player's dispute at one table.
pub struct Dispute {
    identity: Identity,
    evidence: Evidence,
    /// `None` only queries the result of an earlier dispute.
    request: Option<DisputeRequest>,
    claims_stack: bool,
    /// The cashiers that have been sent the pages that they lacked.
    updated_cashiers: BTreeSet<Id>,
}

impl Dispute {
    /// A new dispute for `reason`. With `claims_stack`, the player also gives up the seat.
    pub fn raise(
        identity: Identity,
        evidence: Evidence,
        reason: Reason,
        claims_stack: bool,
    ) -> Self {
        let table = evidence.config.id();
        let request = Some(DisputeRequest::new(&identity, table, reason, evidence.pages.clone()));
        Self { request, claims_stack, ..Self::query_existing(identity, evidence) }
    }

    /// A query of the player's last dispute, or of their payout if they raised none.
    pub fn query_existing(identity: Identity, evidence: Evidence) -> Self {
        let updated_cashiers = BTreeSet::new();
        Self { identity, evidence, request: None, claims_stack: false, updated_cashiers }
    }

    /// Queries the cashiers once. A raised dispute is submitted every time, since a cashier may
    /// have been down or have restarted.
    pub async fn fetch_result(&mut self) -> Result<QuorumResult, EvidenceError> {
        let result = query_cashiers(
            &self.evidence.config,
            &self.identity,
            self.request.as_ref(),
            |account| ClaimKind::build_leave(account).filter(|_| self.claims_stack),
        )
        .await;
        if let Some(request) = &self.request {
            for SignedDisputeResult { finding, .. } in &result.findings {
                if self.updated_cashiers.insert(finding.cashier) {
                    send_missing_pages(&self.evidence, request, finding).await?;
                }
            }
        }
        Ok(result)
    }

    /// Polls the cashiers until the outcome is no longer `Pending`.
    pub async fn wait_for_result(&mut self) -> Result<QuorumResult, EvidenceError> {
        let mut delays = build_poll_delays();
        loop {
            tokio::time::sleep(delays.next().unwrap_or(MAX_POLL_DELAY)).await;
            let result = self.fetch_result().await?;
            if result.outcome != Outcome::Pending {
                return Ok(result);
            }
        }
    }
}

/// The endless sequence of delays between queries of a pending dispute or claim.
pub fn build_poll_delays() -> impl Iterator<Item = Duration> {
    ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(200))
        .with_factor(1.25)
        .with_max_delay(MAX_POLL_DELAY)
        .without_max_times()
        .build()
}

fn iter_cashiers(config: &VerifiedTableConfig) -> impl Iterator<Item = &CashierMember> {
    config.get_cashiers().into_iter().flat_map(|cashiers| &cashiers.members)
}

/// Sends the cashier that signed `result` the pages that it lacks beyond those in `request`.
async fn send_missing_pages(
    evidence: &Evidence,
    request: &DisputeRequest,
    result: &DisputeResult,
) -> Result<(), EvidenceError> {
    let Some(cashier) = iter_cashiers(&evidence.config).find(|member| member.id == result.cashier)
    else {
        return Ok(());
    };
    let mut pages = evidence.read_pages_from(result.pages)?.peekable();
    while pages.peek().is_some() {
        let pages = pages.by_ref().take(DisputeRequest::MAX_PAGES).collect();
        let batch = DisputeRequest { pages, ..*request };
        // The cashier's next result shows the effect of a refusal.
        if cashiers::submit_dispute(cashier, result.table, &batch).await.is_err() {
            break;
        }
    }
    Ok(())
}

/// Submits `request` to every cashier, or without one fetches their last results.
///
/// `build_claim` gets the player's account in each cashier's newest checkpoint. The cashiers are
/// queried concurrently, so that one that stalls cannot make the others miss the closing window.
pub async fn query_cashiers(
    config: &VerifiedTableConfig,
    identity: &Identity,
    request: Option<&DisputeRequest>,
    build_claim: impl Fn(Option<&CheckpointAccount>) -> Option<ClaimKind>,
) -> QuorumResult {
    let table = config.id();
    let query_cashier = async |cashier: &CashierMember| {
        let Some(request) = request else {
            return cashiers::fetch_dispute_result(cashier, table, identity.id()).await;
        };
        let certificate = cashiers::fetch_certificate(cashier, config).await?;
        let account = certificate.as_ref().and_then(|it| it.checkpoint.find_account(identity.id()));
        let claim = build_claim(account).map(|kind| Claim::new(identity, table, kind));
        cashiers::submit_dispute(cashier, table, &DisputeRequest { claim, ..request.clone() }).await
    };
    let results = join_all(iter_cashiers(config).map(query_cashier)).await;
    combine_results(results, config.get_quorum())
}

fn combine_results(
    results: Vec<Result<SignedDisputeResult, Error>>,
    quorum: usize,
) -> QuorumResult {
    let mut findings = Vec::new();
    let mut failures = Vec::new();
    for result in results {
        match result {
            Ok(finding) => findings.push(finding),
            Err(error) => failures.push(error.to_string()),
        }
    }
    let iter_votes = || findings.iter().map(|it| (it.finding.outcome, it.finding.chips));
    let agreed = iter_votes().find(|vote| iter_votes().filter(|it| it == vote).count() >= quorum);
    QuorumResult {
        outcome: agreed.map_or(Outcome::Pending, |(outcome, _)| outcome),
        chips: agreed.map(|(_, chips)| chips),
        findings,
        failures,
    }
}

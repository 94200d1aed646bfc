//! What a player can show the cashiers of a table whose host may be unreachable.

use std::collections::VecDeque;
use std::io::BufReader;

use cutcard_protocol::audit::Report;
use cutcard_protocol::funding::{Certificate, DisputeRequest, Mail};
use cutcard_protocol::ledger::{FrameKind, FrameReader, Page, ReadError};
use cutcard_protocol::messages::{Countdown, Update};
use cutcard_protocol::{Hash, Id, LogPosition, SignedLogHash, VerifiedTableConfig, decode};

use crate::audit::{AuditError, AuditOptions, Ledger};
use crate::{Error, Home, Link, cashiers};

/// Why no evidence could be assembled.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum EvidenceError {
    #[error("the copy of the ledger has no valid page")]
    NoValidPage,
    #[error("the ledger is of another table, {actual}, but the link is of table {expected}")]
    WrongTable { expected: Hash, actual: Hash },
    #[error("this table has no outside cashiers: `cutcard table settle` prints its debts")]
    NoCashiers,
    #[error("this home has no copy of the table, so the host or a --ledger must give its settings")]
    NoConfig(#[source] Error),
    #[error(transparent)]
    Audit(#[from] AuditError),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Home(#[from] Error),
}

/// The verified contents of a player's copy of a ledger.
pub struct Evidence {
    /// The table's configuration.
    pub config: VerifiedTableConfig,
    /// The last pages, oldest first, as messages for a cashier.
    pub pages: Vec<Mail>,
    /// The newest checkpoint with a quorum.
    pub certificate: Option<Certificate>,
    /// The audit of the copy, if there is one. Its valid pages count despite any finding.
    pub report: Option<Report>,
    ledger: Option<Ledger>,
}

impl Evidence {
    /// Loads the evidence of `player` from a copy in `home`. Without one, only the configuration is
    /// loaded, from the record of a deposit or else from the host.
    pub async fn load_from_home(
        link: &Link,
        home: &Home,
        player: Id,
    ) -> Result<Self, EvidenceError> {
        let players = home.list_players(link.table)?;
        // Any copy shows the same ledger, so another identity's serves if `player` has none.
        let owner = players.iter().find(|&&id| id == player).or(players.first());
        // The store of a seat that never reached the table is empty, and does not load.
        if let Some(&owner) = owner
            && let Ok(ledger) = Ledger::load_own_copy(link, home, owner).await
        {
            return Self::from_ledger(link.table, ledger);
        }
        let config = match home.load_escrow_account(link.table, player)? {
            Some(account) => account.config,
            None => cashiers::fetch_table_config(link).await.map_err(EvidenceError::NoConfig)?,
        };
        check_config(link.table, &config)?;
        Ok(Self { config, pages: Vec::new(), certificate: None, report: None, ledger: None })
    }

    /// Audits `ledger`, which must be of `table`.
    pub fn from_ledger(table: Hash, ledger: Ledger) -> Result<Self, EvidenceError> {
        let mut last_pages = VecDeque::new();
        let mut certificate = None;
        let conclusion = ledger.audit_pages(AuditOptions::default(), |checked| {
            certificate =
                Certificate::in_page(checked.table.config(), &checked.page).or(certificate.take());
            last_pages.push_back((checked.page.clone(), checked.signed_log_hash));
            last_pages.drain(..last_pages.len().saturating_sub(DisputeRequest::MAX_PAGES));
            Ok::<_, AuditError>(())
        })?;
        let config = conclusion.table.ok_or(EvidenceError::NoValidPage)?.config().clone();
        check_config(table, &config)?;
        let pages = last_pages.into_iter().map(|(page, hash)| build_page_message(page, hash));
        let report = Some(conclusion.report);
        Ok(Self { config, pages: pages.collect(), certificate, report, ledger: Some(ledger) })
    }

    /// Reads the closed pages from index `first` lazily. There are none if the copy starts later.
    pub(super) fn read_pages_from(
        &self,
        first: u64,
    ) -> Result<impl Iterator<Item = Mail>, EvidenceError> {
        let mut reader = match &self.ledger {
            Some(ledger) => Some(FrameReader::new(BufReader::new(ledger.rewind_file()?))?),
            None => None,
        };
        let pages = std::iter::from_fn(move || reader.as_mut()?.next_frame().ok())
            .filter(|(kind, _)| *kind == FrameKind::Page)
            .map_while(|(_, bytes)| decode::<Page>(&bytes).ok())
            .skip_while(move |page| page.initial_state.page < first);
        Ok(pages.zip(first..).map_while(|(page, expected_index)| {
            (page.initial_state.page == expected_index).then(|| Mail::Page(Box::new(page)))
        }))
    }
}

fn check_config(table: Hash, config: &VerifiedTableConfig) -> Result<(), EvidenceError> {
    if config.id() != table {
        return Err(EvidenceError::WrongTable { expected: table, actual: config.id() });
    }
    config.get_cashiers().map(drop).ok_or(EvidenceError::NoCashiers)
}

/// A closed page carries the host's signature in its last entry. An open one needs the hash.
fn build_page_message(page: Page, signed_log_hash: Option<SignedLogHash>) -> Mail {
    let Some(signed_log_hash) = signed_log_hash else { return Mail::Page(Box::new(page)) };
    Mail::Update(Box::new(Update {
        from: LogPosition { page: page.initial_state.page, entries: 0 },
        initial_state: Some(page.initial_state),
        entries: page.entries,
        signed_log_hash,
        trailer: None,
        countdown: Countdown::default(),
    }))
}

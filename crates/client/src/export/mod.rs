//! Writes an audited ledger in other formats.

mod writer;

use std::collections::BTreeMap;
use std::io::{self, Write};

use cutcard_protocol::audit::Report;
use cutcard_protocol::{HandRecord, Hash, Id};
use cutcard_rules::Card;

use self::writer::Writer;
use crate::audit::{AuditError, AuditOptions, Ledger};
use crate::{Error, Home, SeatStore};

/// A format that a ledger can be exported to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Format {
    /// The signed ledger, which `verify` audits
    Ledger,
    /// The table's configuration, every entry and every hand
    Json,
    /// Poker Hand History (.phhs), which `replay` and PokerKit read
    Phh,
    /// PokerStars text, for trackers
    Pokerstars,
    /// A referee table's deals, one a line, for `falken verify`
    Falken,
    /// A referee table's hold'em hands as fast.poker reports, for `fastpoker verify --chunks`
    Hrv1,
}

impl Format {
    /// Whether the format can include a player's unshown hole cards.
    pub fn supports_own_cards(self) -> bool {
        matches!(self, Self::Json | Self::Phh | Self::Pokerstars)
    }
}

/// Why an export failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ExportError {
    #[error(
        "this format needs the whole deck, which nobody knows at a sealed table; it is for \
         --deal referee"
    )]
    SealedDeal,
    #[error("fast.poker's reports are for hold'em, which this table does not play")]
    NoHoldem,
    #[error("cannot encode hand {hand} as a fast.poker report")]
    Hrv1 { hand: u64, source: Box<dyn std::error::Error + Send + Sync> },
    #[error(transparent)]
    Audit(#[from] AuditError),
    #[error(transparent)]
    Write(#[from] io::Error),
}

/// The cards that one player was dealt face down.
pub struct OwnCards {
    player: Id,
    cards_by_page: BTreeMap<u64, Vec<Card>>,
}

impl OwnCards {
    /// Reads the cards of `player` at `table` from that seat's store in `home`.
    pub async fn load(home: &Home, table: Hash, player: Id) -> Result<Self, Error> {
        let cards_by_page = SeatStore::open(home, table, player).await?.load_down_cards().await?;
        Ok(Self { player, cards_by_page })
    }

    fn add_to_record(&self, record: &HandRecord) -> Option<HandRecord> {
        record.with_known_cards(self.player, self.cards_by_page.get(&record.page)?)
    }
}

/// The result of an export.
pub struct ExportSummary {
    /// The audit of the ledger. Except as [`Format::Ledger`], only valid pages are written.
    pub report: Report,
    /// How many hands the format cannot represent.
    pub skipped_count: u64,
}

/// Audits `ledger` and writes it to `output`. Unshown cards appear only if in `own_cards`.
pub fn export_ledger(
    ledger: &Ledger,
    format: Format,
    own_cards: Option<&OwnCards>,
    options: AuditOptions,
    output: &mut impl Write,
) -> Result<ExportSummary, ExportError> {
    if format == Format::Ledger {
        // An invalid ledger is copied whole too, since it may be the evidence.
        io::copy(&mut ledger.rewind_file()?, output)?;
    }
    let mut writer = Writer::write_header(format, ledger.read_config()?.as_ref(), output)?;
    let conclusion = ledger.audit_pages(options, |page| {
        let public_hand = page.get_finished_hand().map(|record| &**record);
        let own_hand = own_cards.zip(public_hand).and_then(|(own, hand)| own.add_to_record(hand));
        writer.write_page(page, own_hand.as_ref().or(public_hand))
    })?;
    writer.write_footer(&conclusion.report)?;
    Ok(ExportSummary { report: conclusion.report, skipped_count: writer.skipped_count })
}

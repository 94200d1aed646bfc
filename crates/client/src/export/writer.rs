//! Formats the header, each page and the footer of an export.

use std::io::Write;

use cutcard_chains::falken;
use cutcard_chains::fastpoker::{Reporter, files};
use cutcard_histories::{phh, pokerstars};
use cutcard_presentation::DisplayedHand;
use cutcard_protocol::audit::{CheckedPage, Report};
use cutcard_protocol::{DealMode, HandRecord, VerifiedTableConfig, find_referee_variant};
use cutcard_rules::Game;
use serde_json::json;

use super::{ExportError, Format};

/// Writes the pages of one ledger as they pass the audit.
pub struct Writer<W> {
    format: Format,
    out: W,
    warning: Option<&'static str>,
    reporter: Reporter,
    page_count: u64,
    /// How many hands the format cannot represent.
    pub skipped_count: u64,
}

impl<W: Write> Writer<W> {
    /// Writes what comes before the pages.
    pub fn write_header(
        format: Format,
        config: Option<&VerifiedTableConfig>,
        mut out: W,
    ) -> Result<Self, ExportError> {
        let deal = config.map(|config| config.settings.deal);
        if matches!(format, Format::Falken | Format::Hrv1) && deal == Some(DealMode::Sealed) {
            return Err(ExportError::SealedDeal);
        }
        let is_holdem =
            |&game: &Game| find_referee_variant(game) == find_referee_variant(Game::HOLDEM);
        let lacks_holdem =
            config.is_some_and(|config| !config.settings.games.iter().any(is_holdem));
        if format == Format::Hrv1 && lacks_holdem {
            return Err(ExportError::NoHoldem);
        }
        let warning = deal.and_then(DealMode::get_warning);
        match (format, warning) {
            (Format::Json, _) => {
                let config = json!(config.map(VerifiedTableConfig::as_signed));
                write!(out, "{{\"charter\":{config},\"warning\":{},\"pages\":[", json!(warning))?;
            }
            (Format::Phh | Format::Pokerstars | Format::Hrv1, Some(warning)) => {
                writeln!(out, "# {warning}\n")?
            }
            _ => {}
        }
        Ok(Self {
            format,
            out,
            warning,
            reporter: Reporter::default(),
            page_count: 0,
            skipped_count: 0,
        })
    }

    /// Writes `page`. `hand` is its finished hand, with the cards that the reader may see.
    pub fn write_page(
        &mut self,
        page: &CheckedPage,
        hand: Option<&HandRecord>,
    ) -> Result<(), ExportError> {
        // A hand whose salts are withheld is exported as incomplete.
        let unrevealed_hand = page.table.detect_withheld_salts().and(page.table.get_hand());
        let text = match (self.format, hand, unrevealed_hand) {
            (Format::Json, ..) => Some(self.format_json(page, hand)),
            (Format::Phh, Some(hand), _) => Some(phh::format_hand(hand)),
            (Format::Pokerstars, Some(hand), _) => Some(pokerstars::format_hand(hand)),
            (Format::Falken, Some(hand), _) | (Format::Falken, _, Some(hand)) => {
                self.format_falken(hand)
            }
            (Format::Hrv1, Some(hand), _) => self.format_hrv1(hand)?,
            _ => return Ok(()),
        };
        self.page_count += 1;
        self.skipped_count += u64::from(text.is_none());
        Ok(self.out.write_all(text.unwrap_or_default().as_bytes())?)
    }

    fn format_json(
        &self,
        CheckedPage { page, signed_log_hash, .. }: &CheckedPage,
        hand: Option<&HandRecord>,
    ) -> String {
        let hand = hand.map(|record| {
            json!({
                "end": DisplayedHand::from(record),
                "setup": record.hand.setup(),
                "actions": record.hand.actions(),
            })
        });
        let page = json!({
            "opening": page.initial_state,
            "entries": page.entries,
            "closed": signed_log_hash.is_none(),
            "hand": hand,
        });
        format!("{}\n{page}", if self.page_count == 0 { "" } else { "," })
    }

    fn format_falken(&self, hand: &HandRecord) -> Option<String> {
        let mut record = json!(falken::Record::from_hand(hand)?);
        record["warning"] = json!(self.warning);
        Some(format!("{record}\n"))
    }

    fn format_hrv1(&mut self, hand: &HandRecord) -> Result<Option<String>, ExportError> {
        let Some((report, openings)) = self.reporter.build_report(hand) else { return Ok(None) };
        let chunks = report.to_chunks();
        let chunks = chunks
            .map_err(|error| ExportError::Hrv1 { hand: hand.number, source: error.into() })?;
        Ok(Some(files::write_chunks(&chunks) + &files::write_inline_proofs(report.hand, &openings)))
    }

    /// Writes what comes after the pages.
    pub fn write_footer(&mut self, report: &Report) -> Result<(), ExportError> {
        if self.format == Format::Json {
            writeln!(self.out, "\n],\"audit\":{}}}", json!(report))?;
        }
        Ok(())
    }
}

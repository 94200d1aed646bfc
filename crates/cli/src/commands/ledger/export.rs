//! `cutcard export`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use cutcard_client::Home;
use cutcard_client::audit::Ledger;
use cutcard_client::export::{Format, OwnCards, export_ledger};
use cutcard_protocol::{DealMode, Hash, Id};

use crate::ledgers::{Source, load_ledger, print_findings, run_with_progress};
use crate::output::atomic_output::AtomicOutput;
use crate::runtime::block_on;
use crate::{GlobalArgs, output};

/// Audit a ledger and write it as a file or as hand histories
#[derive(clap::Args)]
#[command(after_help = "With --own-cards or --home, hand histories include your own hole \
    cards. They never include another player's unshown cards.\n\n\
    Examples:\n  cutcard export \"$LINK\" --format ledger --out friday.ledger\n  \
    cutcard export friday.ledger --format phh --out friday.phhs --own-cards")]
pub struct Args {
    /// A ledger file, or a table's link
    #[arg(value_name = "FILE|LINK")]
    source: Source,
    /// The output format
    #[arg(long, value_enum, default_value = "ledger")]
    format: Format,
    /// The output file; `-` is standard output
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Use your own copy of a link's ledger, which needs no host
    #[arg(long)]
    own_copy: bool,
    /// Include your own hole cards, shown or not, in a json, phh or pokerstars export
    #[arg(long)]
    own_cards: bool,
    /// The first hex digits of the identity whose copy and cards to use, if several played
    #[arg(long, value_name = "ID")]
    player: Option<String>,
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    ensure!(
        !args.own_cards || args.format.supports_own_cards(),
        "--own-cards needs --format json, phh or pokerstars"
    );
    let ledger = args.load_ledger(global)?;
    // Exports are made to be shared, so unshown cards are included only on request.
    let includes_own_cards =
        args.own_cards || global.home.is_some() || (args.player.is_some() && !args.own_copy);
    let own_cards = match ledger.read_config()? {
        Some(config) if includes_own_cards && args.format != Format::Ledger => {
            args.load_own_cards(&global.resolve_home()?, config.id())?
        }
        _ => None,
    };
    let mut file = AtomicOutput::create_at(&args.out)?;
    let summary = run_with_progress(None, |options| {
        export_ledger(&ledger, args.format, own_cards.as_ref(), options, &mut file)
    })?;
    file.commit_output()?;
    if let Some(warning) = summary.report.deal.and_then(DealMode::get_warning) {
        eprintln!("{warning}");
    }
    if summary.skipped_count > 0 {
        eprintln!(
            "{} of the hands are left out: no cards were dealt, or the format lacks their game.",
            summary.skipped_count
        );
    }
    print_findings(&summary.report);
    if !includes_own_cards && args.format.supports_own_cards() {
        eprintln!(
            "Your own hole cards are omitted unless they were shown; add --own-cards to include \
             them."
        );
    }
    Ok(output::to_exit_code(summary.report.verdict))
}

impl Args {
    fn load_ledger(&self, global: &GlobalArgs) -> anyhow::Result<Ledger> {
        match &self.source {
            Source::Link(link) if self.own_copy => {
                let home = global.resolve_home()?;
                let player = self.select_player(&home, link.table)?;
                let player = player.with_context(|| {
                    format!("{} has no copy of this table", home.path().display())
                })?;
                return block_on(async { Ok(Ledger::load_own_copy(link, &home, player).await?) });
            }
            Source::Link(_) => {}
            Source::File(path) => {
                ensure!(!self.own_copy, "--own-copy goes with a link");
                let input = path.canonicalize().ok();
                let is_same_file = input.is_some() && input == self.out.canonicalize().ok();
                ensure!(!is_same_file, "--out would overwrite the ledger itself");
            }
        }
        load_ledger(&self.source, global.resolve_home().ok().as_ref())
    }

    /// Returns the identity that `--player` names, or else the user's, or else the only bot's.
    fn select_player(&self, home: &Home, table: Hash) -> anyhow::Result<Option<Id>> {
        let mut players = home.list_copies(table)?;
        // Loading the user's identity creates one if it is missing, so do that only to choose.
        if players.len() > 1 {
            players = home.list_players(table)?;
        }
        if let Some(prefix) = &self.player {
            players.retain(|id| id.to_string().starts_with(prefix));
            ensure!(
                !players.is_empty(),
                "no identity in {} that starts with {prefix} has played at this table",
                home.path().display()
            );
        }
        if players.len() > 1 && players[0] != home.load_identity()?.id() {
            bail!(
                "several bots of this home played; choose one with --player: {}",
                players.iter().map(Id::format_short).collect::<Vec<_>>().join(", ")
            );
        }
        Ok(players.first().copied())
    }

    fn load_own_cards(&self, home: &Home, table: Hash) -> anyhow::Result<Option<OwnCards>> {
        let Some(player) = self.select_player(home, table)? else {
            eprintln!(
                "Nobody in {} played at this table, so only shown cards are written.",
                home.path().display()
            );
            return Ok(None);
        };
        block_on(async { Ok(Some(OwnCards::load(home, table, player).await?)) })
    }
}

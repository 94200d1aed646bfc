//! `cutcard bot`: runs a built-in strategy or an external program at a table.

use std::process::ExitCode;
use std::sync::Arc;

use cutcard_client::{Bot, Link, Regular, Session, autoplay};
use cutcard_presentation::{Text, format_event};
use cutcard_protocol::{Event, Id, Kind, Name, Notice, Output};
use tokio::sync::Notify;

use crate::args::strategy::{FaultCounter, Program, Strategy};
use crate::output::escape_controls;
use crate::runtime::{block_on, on_interrupt};
use crate::{GlobalArgs, output};

/// Run a bot at a table
#[derive(clap::Args)]
#[command(
    after_help = "The bot rebuys when it has no chips, and reconnects automatically. On Ctrl-C it \
    finishes its hand and leaves.\n\nExamples:\n  \
    cutcard bot \"$LINK\" --name Ada --strategy tight --hands 100\n  \
    cutcard bot \"$LINK\" --name Mine --exec 'python3 bot.py'"
)]
pub struct Args {
    /// The table's link
    #[arg(required_unless_present = "schema")]
    link: Option<Link>,
    /// The bot's display name [default: the name of the strategy or script]
    #[arg(long)]
    name: Option<Name>,
    /// The built-in strategy
    #[arg(long, value_enum, default_value = "call")]
    strategy: Strategy,
    /// A shell command that runs a program which plays by JSON lines
    #[arg(long = "exec", value_name = "CMD", conflicts_with = "strategy")]
    program: Option<Program>,
    /// Leave after being dealt this many hands
    #[arg(long, value_name = "N")]
    hands: Option<u64>,
    /// The largest big blind to accept in a cash game [default: the stakes at joining]
    #[arg(long, value_name = "N")]
    max_big_blind: Option<cutcard_rules::Chips>,
    /// Print the JSON Schema of the bot protocol and exit
    #[arg(long, conflicts_with = "link")]
    schema: bool,
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let Some(link) = args.link else {
        output::print_line(serde_json::to_string_pretty(&cutcard_client::exec::build_schema())?)?;
        return Ok(ExitCode::SUCCESS);
    };
    let home = global.resolve_home()?;
    let default_name = args
        .program
        .as_ref()
        .map_or_else(|| args.strategy.get_name(), |program| program.name.clone());
    let name = args.name.unwrap_or(default_name);
    let (identity, _lock) = home.bot_identity(&name, link.table)?;
    let mut log = BotLog { id: identity.id(), hand_count: 0, net: 0, has_seen_hand: false };
    let faults = FaultCounter::new(&name);
    let stop = Arc::new(Notify::new());
    let interrupt_stop = stop.clone();
    on_interrupt(move || interrupt_stop.notify_one())?;
    let bot: Box<dyn Bot> = match &args.program {
        Some(program) => {
            // Without a hand limit, a disabled program would pay blinds indefinitely.
            let stop = args.hands.is_none().then(|| stop.clone());
            let on_disabled = move || stop.iter().for_each(|stop| stop.notify_one());
            Box::new(program.spawn_bot(faults.clone(), on_disabled))
        }
        None => args.strategy.create_bot(),
    };
    let policy = Regular::new(name, Kind::Bot, args.hands).with_max_big_blind(args.max_big_blind);
    block_on(async {
        let session = Session::play(link, identity, &home).await?;
        let on_output = |output: &Output| log.handle_output(output);
        Ok(autoplay(session, policy, bot, stop.notified(), on_output).await?)
    })?;
    faults.report_total();
    let noun = if log.hand_count == 1 { "hand" } else { "hands" };
    output::print_line(format_args!("{} {noun}, net {:+}", log.hand_count, log.net))?;
    Ok(if faults.is_disabled() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Totals the bot's results, and prints the events that concern it to standard error.
struct BotLog {
    id: Id,
    hand_count: u64,
    net: i64,
    has_seen_hand: bool,
}

impl BotLog {
    fn handle_output(&mut self, output: &Output) {
        match output {
            Output::Event(Event::HandBegan(record)) if !self.has_seen_hand => {
                self.has_seen_hand = true;
                record.table.settings.deal.get_warning().inspect(|warning| eprintln!("{warning}"));
            }
            Output::Event(Event::HandEnded(record)) => {
                if let Some(player) = record.find_player_index(self.id) {
                    let hand = &record.hand;
                    self.hand_count += 1;
                    self.net += hand.get_stack(player) as i64 - hand.setup().stacks[player] as i64;
                }
            }
            Output::Event(
                event @ (Event::Seated { id, .. }
                | Event::Left { id, .. }
                | Event::TimedOut { id, .. }),
            ) if *id == self.id => eprintln!("{}", format_event(event).join("\n")),
            Output::Notice(Notice::CaughtUp | Notice::Logged(_) | Notice::Chat { .. }) => {}
            Output::Notice(Notice::ConsentRequired(consent)) => eprintln!(
                "{}. A bot accepts stakes up to --max-big-blind, and a stack up to its own buy-in",
                Text(consent)
            ),
            Output::Notice(notice) => eprintln!("{}", escape_controls(&Text(notice).to_string())),
            Output::Reconnect(reason) => eprintln!("{}; reconnecting", escape_controls(reason)),
            _ => {}
        }
    }
}

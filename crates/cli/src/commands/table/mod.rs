//! `cutcard table`: opening a table, the owner's commands, and the settlement.

mod settle;

use std::future::pending;
use std::mem::discriminant;
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use cutcard_chains::falken::anchor::CONTRACT;
use cutcard_client::{HostUrl, Link, Session, SessionEvent};
use cutcard_protocol::{
    Blinds, Event, Form, GameSettings, Notice, Output, OwnerCommand, Request, TableState,
};
use cutcard_rules::Chips;

use crate::args::cashiers::CashierArgs;
use crate::runtime::block_on;
use crate::{GlobalArgs, output};

/// Open a table, run it as its owner, or settle up
#[derive(clap::Args)]
#[command(
    after_help = "The owner's commands are signed, and everyone at the table sees them. They take \
    effect between hands.\n\n\
    Examples:\n  cutcard table new http://127.0.0.1:7352 --game omaha --blinds 5/10\n  \
    cutcard table approve \"$LINK\" Bob\n  cutcard table settle \"$LINK\""
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Args)]
struct PlayerArgs {
    /// The table's link
    link: Link,
    /// A name, or at least the first eight hex digits of an identity
    player: String,
}

#[derive(clap::Args)]
struct TableArgs {
    /// The table's link
    link: Link,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Open a table, and print its link
    #[command(after_help = "Examples:\n  \
        cutcard table new http://127.0.0.1:7352 --game holdem --seats 9 --blinds 1/2\n  \
        cutcard table new http://127.0.0.1:7352 --sit-and-go 20 --stack 1500 --blinds 10/20")]
    New {
        /// The host's address
        host_url: HostUrl,
        #[command(flatten)]
        form: Box<Form>,
        /// Record each referee deal in the anchor contract
        #[arg(long)]
        anchor: bool,
        #[command(flatten)]
        cashier_args: Box<CashierArgs>,
    },
    /// Show who is seated, and who waits for approval
    #[command(after_help = "Example:\n  cutcard table show \"$LINK\"")]
    Show {
        #[command(flatten)]
        table: TableArgs,
        /// Print the table as JSON
        #[arg(long)]
        json: bool,
    },
    /// Seat a player who waits for approval
    #[command(after_help = "Example:\n  cutcard table approve \"$LINK\" Bob")]
    Approve(PlayerArgs),
    /// Refuse a waiting player, or cash out a seated one
    #[command(after_help = "Example:\n  cutcard table remove \"$LINK\" Bob")]
    Remove(PlayerArgs),
    /// Stop dealing after the current hand
    #[command(after_help = "Example:\n  cutcard table pause \"$LINK\"")]
    Pause(TableArgs),
    /// Resume dealing
    #[command(after_help = "Example:\n  cutcard table resume \"$LINK\"")]
    Resume(TableArgs),
    /// Change the blinds and the ante; each player must accept an increase
    #[command(after_help = "Example:\n  cutcard table stakes \"$LINK\" 5/10 --ante 1")]
    Stakes {
        #[command(flatten)]
        table: TableArgs,
        /// The small and big blind
        #[arg(value_name = "S/B")]
        blinds: Blinds,
        /// What each player antes
        #[arg(long, value_name = "N")]
        ante: Option<Chips>,
        /// Only the big blind antes, for the whole table
        #[arg(long)]
        big_blind_ante: bool,
    },
    /// Set a player's stack, between hands; the player must accept an increase
    #[command(after_help = "Example:\n  cutcard table correct \"$LINK\" Bob 250")]
    Correct {
        #[command(flatten)]
        target: PlayerArgs,
        /// The corrected stack
        stack: Chips,
    },
    /// Make another player the owner
    #[command(after_help = "Example:\n  cutcard table hand-over \"$LINK\" Bob")]
    HandOver(PlayerArgs),
    /// Start a sit-and-go before it is full
    #[command(after_help = "Example:\n  cutcard table start \"$LINK\"")]
    Start(TableArgs),
    /// Cash everyone out, and close the table permanently
    #[command(after_help = "Example:\n  cutcard table close \"$LINK\"")]
    Close(TableArgs),
    /// Audit the ledger, and print buy-ins, cash-outs and who pays whom
    #[command(after_help = "Example:\n  cutcard table settle \"$LINK\" --csv")]
    Settle(settle::Args),
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let send_to_table = |table: TableArgs, command: OwnerCommand| {
        send_owner_command(table.link, global, |_| Ok(command))
    };
    let send_for_player =
        |target: PlayerArgs, build_command: &dyn Fn(cutcard_protocol::Id) -> OwnerCommand| {
            send_owner_command(target.link, global, |state| {
                Ok(build_command(state.find_player(&target.player)?))
            })
        };
    match args.command {
        Command::New { host_url, form, anchor, cashier_args } => {
            let cashiers = block_on(cashier_args.fetch_cashiers())?.map(Box::new);
            let settings = GameSettings {
                anchor: anchor.then(|| CONTRACT.address.into()),
                cashiers,
                ..form.terms()?
            };
            settings.check_validity()?;
            let home = global.resolve_home()?;
            let owner = home.load_identity()?;
            settings.deal.get_warning().inspect(|warning| eprintln!("{warning}"));
            let link = block_on(async {
                Ok(cutcard_client::open_table(&host_url, &owner, settings.clone()).await?)
            })?;
            output::print_line(&link)?;
            home.record_table(&link, &settings)?;
        }
        Command::Show { table, json } => show_table(table.link, global, json)?,
        Command::Approve(target) => {
            send_for_player(target, &|player| OwnerCommand::Approve { player })?
        }
        Command::Remove(target) => {
            send_for_player(target, &|player| OwnerCommand::Remove { player })?
        }
        Command::HandOver(target) => {
            send_for_player(target, &|player| OwnerCommand::TransferOwnership { player })?
        }
        Command::Correct { target, stack } => {
            send_for_player(target, &|player| OwnerCommand::Correct { player, stack })?
        }
        Command::Pause(table) => send_to_table(table, OwnerCommand::Pause)?,
        Command::Resume(table) => send_to_table(table, OwnerCommand::Resume)?,
        Command::Start(table) => send_to_table(table, OwnerCommand::Start)?,
        Command::Close(table) => send_to_table(table, OwnerCommand::Close)?,
        Command::Stakes { table, blinds, ante, big_blind_ante } => {
            send_to_table(
                table,
                OwnerCommand::Stakes {
                    stakes: Form { ante, big_blind_ante, ..Form::default() }.build_stakes(blinds),
                },
            )?;
        }
        Command::Settle(args) => return settle::run(args, global),
    }
    Ok(ExitCode::SUCCESS)
}

async fn connect_observer(link: Link, global: &GlobalArgs) -> anyhow::Result<Session> {
    let mut session = Session::new_observer(link, global.resolve_home()?.load_identity()?);
    while !matches!(session.next_output().await?, Output::Notice(Notice::CaughtUp)) {}
    Ok(session)
}

fn show_table(link: Link, global: &GlobalArgs, json: bool) -> anyhow::Result<()> {
    let view = block_on(async {
        connect_observer(link, global).await?.build_view().context("the host sent no table")
    })?;
    if json {
        output::print_json(&view)
    } else {
        Ok(output::print_line(crate::terminal::render_table(&view).join("\n"))?)
    }
}

/// Sends the command that `build_command` returns, and waits until it is logged or refused.
fn send_owner_command(
    link: Link,
    global: &GlobalArgs,
    build_command: impl FnOnce(&TableState) -> anyhow::Result<OwnerCommand>,
) -> anyhow::Result<()> {
    block_on(async {
        let mut session = connect_observer(link, global).await?;
        let table = session.seat_mut().get_table().context("the host sent no table")?;
        let command = build_command(table.state())?;
        if matches!(command, OwnerCommand::Correct { .. }) && table.get_hand().is_some() {
            eprintln!(
                "Waiting for the hand to end. If you interrupt this, run `cutcard table resume`"
            );
        }
        // A correction is logged between a pause and a resume, with a total that includes the
        // last hand's result, so it is matched by kind and player.
        let is_requested = |logged: &OwnerCommand| {
            discriminant(logged) == discriminant(&command)
                && logged.get_target_player() == command.get_target_player()
        };
        session.seat_mut().submit_request(Request::OwnerCommand { command: command.clone() });
        let mut outcome = Ok(String::new());
        loop {
            let is_done = session.seat_mut().has_sent_all_requests();
            let completion = async {
                if !is_done {
                    pending().await
                }
            };
            let output = match session.next_output_or(completion).await? {
                SessionEvent::Output(output) => output,
                SessionEvent::Other(()) => return Ok(output::print_line(outcome?)?),
            };
            match output {
                Output::Event(event) => match &event {
                    Event::CommandApplied { command: logged, .. }
                    | Event::Queued {
                        request: Request::OwnerCommand { command: logged }, ..
                    } if is_requested(logged) => {
                        outcome =
                            outcome.and(Ok(cutcard_presentation::format_event(&event).join("\n")));
                    }
                    _ => {}
                },
                Output::Notice(Notice::Refused { reason, .. }) => {
                    outcome = outcome.and(Err(anyhow!("the table refused: {reason}")));
                }
                Output::Reconnect(reason) => eprintln!("{}", output::escape_controls(&reason)),
                _ => {}
            }
        }
    })
}

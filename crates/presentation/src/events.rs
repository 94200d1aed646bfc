//! English text for table events.

use cutcard_protocol::funding::Receipt;
use cutcard_protocol::{Event, Name, OwnerCommand, Request};

use crate::actions::{describe_action, describe_record_awards};
use crate::line::TextLine;

/// Stands for a player whose name the table does not know.
pub const UNKNOWN_PLAYER: &str = "Someone";

fn get_display_name(name: &Option<Name>) -> &str {
    name.as_ref().map_or(UNKNOWN_PLAYER, Name::as_str)
}

/// Returns the lines of [`describe_event`] as plain text.
pub fn format_event(event: &Event) -> Vec<String> {
    describe_event(event).iter().map(TextLine::to_string).collect()
}

/// Describes `event` as a dealer would announce it. Bookkeeping events have no lines.
pub fn describe_event(event: &Event) -> Vec<TextLine> {
    let start_line = |name: &Name, verb: &str| TextLine::from_player(name.as_str()).with_text(verb);
    let line = match event {
        Event::SeatRequested(name) => start_line(name, " asks for a seat"),
        Event::Seated { name, seat, stack, .. } => {
            start_line(name, &format!(" takes seat {} with ", seat + 1)).with_chips(*stack)
        }
        Event::ToppedUp { name, chips } => start_line(name, " buys ").with_chips(*chips),
        Event::Left { name, chips, .. } => start_line(name, " leaves with ").with_chips(*chips),
        Event::SatOut(name) => start_line(name, " sits out"),
        Event::SatIn(name) => start_line(name, " is back"),
        Event::Straddles { name, on: true } => start_line(name, " will straddle"),
        Event::Straddles { name, on: false } => start_line(name, " will not straddle"),
        Event::CommandApplied { command, subject } => {
            describe_owner_command(command, get_display_name(subject))
        }
        Event::Queued { request: Request::OwnerCommand { .. }, .. } => {
            TextLine::from_text("The owner has made a change that applies after this hand")
        }
        Event::Queued { name, request } => TextLine::from_player(get_display_name(name))
            .with_text(&format!(" will {} after this hand", get_request_verb(request))),
        Event::RequestExpired { name, reason, .. } => TextLine::from_text("A request by ")
            .with_player(get_display_name(name))
            .with_text(&format!(" has expired: {reason}")),
        Event::Started => TextLine::from_text("The sit-and-go starts"),
        Event::Placed { name, place, .. } => {
            start_line(name, &format!(" finishes in place {place}"))
        }
        Event::Prize { name, prize } => start_line(name, " wins a prize of ").with_chips(*prize),
        Event::HandBegan(record) => {
            let game = record.hand.get_game().get_name();
            TextLine::from_text(&format!("Hand {}: {game}, {}", record.number, record.stakes))
        }
        Event::Played { name, action, effect } => {
            return Vec::from_iter(describe_action(get_display_name(name), action, effect));
        }
        Event::TimedOut { name, .. } => start_line(name, " has timed out, and sits out"),
        Event::Redealing => TextLine::from_text("The cards to come are being shuffled anew"),
        Event::HandEnded(record) => return describe_record_awards(record),
        Event::ReceiptOpened(receipt) => describe_receipt(receipt, ", waits for the cashiers"),
        Event::Refunded(receipt) => describe_receipt(receipt, ", is refunded"),
        Event::Raked { name, chips } => start_line(name, " pays a rake of ").with_chips(*chips),
        Event::PageClosed(_) | Event::Checkpointed(_) | Event::Paid { .. } => return Vec::new(),
    };
    vec![line]
}

fn describe_receipt(receipt: &Receipt, status: &str) -> TextLine {
    TextLine::from_text(&format!("Receipt {}, for ", receipt.number))
        .with_chips(receipt.chips)
        .with_text(status)
}

fn get_request_verb(request: &Request) -> &'static str {
    match request {
        Request::Sit(_) => "join",
        Request::TopUp { .. } => "top up",
        Request::Leave => "leave",
        Request::SitOut => "sit out",
        Request::SitIn => "be back",
        Request::Straddle { on: true } => "start straddling",
        Request::Straddle { on: false } => "stop straddling",
        Request::OwnerCommand { .. } => "change the table",
        Request::Refund { .. } => "ask for a refund",
        Request::Payout { .. } => "name a payout address",
    }
}

/// `subject` is the name of the player to whom `command` applies, if it applies to one.
fn describe_owner_command(command: &OwnerCommand, subject: &str) -> TextLine {
    let line = TextLine::from_text("The owner ");
    match command {
        OwnerCommand::Approve { .. } => line.with_text("approves ").with_player(subject),
        OwnerCommand::Remove { .. } => line.with_text("removes ").with_player(subject),
        OwnerCommand::Pause => line.with_text("pauses the table"),
        OwnerCommand::Resume => line.with_text("resumes the table"),
        OwnerCommand::Stakes { stakes } => line.with_text(&format!("sets the stakes to {stakes}")),
        OwnerCommand::Correct { stack, .. } => line
            .with_text("sets the stack of ")
            .with_player(subject)
            .with_text(" to ")
            .with_chips(*stack),
        OwnerCommand::TransferOwnership { .. } => {
            line.with_text("hands the table over to ").with_player(subject)
        }
        OwnerCommand::Start => line.with_text("starts the sit-and-go"),
        OwnerCommand::Close => line.with_text("closes the table"),
    }
}

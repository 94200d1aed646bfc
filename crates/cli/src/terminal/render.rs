//! Renders a [`View`] as lines of text.

use console::{Alignment, pad_str, style};
use cutcard_presentation::{DisplayedHand, SeatView, View};
use cutcard_protocol::{Ask, Kind};
use cutcard_rules::{Card, Choices, Face, HoleCard, Status};

/// Formats `card`. Hearts and diamonds are red if the terminal supports color.
fn format_card(card: Card) -> String {
    let text = card.to_string();
    if text.ends_with(['h', 'd']) { style(text).red().bold() } else { style(text).bold() }
        .to_string()
}

fn format_cards(cards: &[Card]) -> String {
    cards.iter().copied().map(format_card).collect::<Vec<_>>().join(" ")
}

/// Formats `hole`, with face-down cards in brackets and unknown cards as `??`.
fn format_hole_cards(hole: &[HoleCard]) -> String {
    let format_hole_card = |hole: &HoleCard| hole.card.map_or("??".to_owned(), format_card);
    let format_run = |run: &[HoleCard]| {
        let text = run.iter().map(format_hole_card).collect::<Vec<_>>().join(" ");
        if run[0].face == Face::Down { format!("[{text}]") } else { text }
    };
    hole.chunk_by(|left, right| left.face == right.face)
        .map(format_run)
        .collect::<Vec<_>>()
        .join(" ")
}

fn format_seat_line(
    view: &View,
    hand: Option<&DisplayedHand>,
    seat_index: usize,
    seat: &SeatView,
    name_width: usize,
) -> String {
    let player = hand.and_then(|hand| {
        Some(&hand.play.players[hand.players.iter().position(|player| player.id == seat.id)?])
    });
    let mut details = Vec::new();
    match player.map(|player| (player, player.status)) {
        Some((player, Status::Active | Status::AllIn)) => {
            details.push(format_hole_cards(&player.hole));
            details.extend(player.holding.clone());
            details.extend((player.status == Status::AllIn).then(|| "all-in".to_owned()));
        }
        Some((_, Status::Forfeited)) => details.push("timed out".into()),
        Some((_, Status::Mucked)) => details.push("mucked".into()),
        Some(_) => details.push("folded".into()),
        None => {}
    }
    details.extend(seat.sitting_out.then(|| "sitting out".to_owned()));
    let bet = player
        .filter(|player| player.bet > 0)
        .map_or(String::new(), |player| format!("bet {}", player.bet));
    format!(
        "{} {} {} {} {:>7}  {bet:<10} {}",
        if view.waiting_for.contains(seat_index) { ">" } else { " " },
        seat_index + 1,
        if hand.is_some_and(|hand| hand.button == seat_index && !hand.play.game.is_stud()) {
            "D"
        } else {
            " "
        },
        pad_str(&format_seat_label(view, seat), name_width, Alignment::Left, None),
        seat.stack,
        details.join("  ")
    )
    .trim_end()
    .to_owned()
}

fn format_seat_label(view: &View, seat: &SeatView) -> String {
    let suffix = match seat.kind {
        _ if seat.id == view.you => " (you)",
        Kind::Person => "",
        Kind::Bot => " (bot)",
        Kind::HouseBot => " (host's bot)",
    };
    format!("{}{suffix}", seat.name)
}

/// Returns the lines that show the game, the seats, the board and the pots.
pub fn render_table(view: &View) -> Vec<String> {
    let hand = view.hand.as_ref().filter(|hand| hand.number > view.hands);
    let state = match hand {
        Some(hand) => format!("hand {}, {}", hand.number, hand.play.street),
        None if view.closed => "closed".into(),
        None if view.paused => "paused".into(),
        None => format!("before hand {}", view.hands + 1),
    };
    let level =
        view.level.as_ref().map_or(String::new(), |level| format!(", level {}", level.number));
    let mut lines =
        vec![format!("--- {}, {}{level}: {state} ---", view.game.get_name(), view.stakes)];
    lines.extend(view.warning.map(|warning| style(warning).yellow().to_string()));
    let seats = || {
        view.seats
            .iter()
            .enumerate()
            .filter_map(|(seat_index, seat)| Some((seat_index, seat.as_ref()?)))
    };
    let name_width = seats()
        .map(|(_, seat)| console::measure_text_width(&format_seat_label(view, seat)))
        .max()
        .unwrap_or(0);
    lines.extend(
        seats()
            .map(|(seat_index, seat)| format_seat_line(view, hand, seat_index, seat, name_width)),
    );
    lines.extend(view.pending_players.iter().map(|pending| {
        format!("  {} ({}) waits for approval", pending.application.name, pending.id.format_short())
    }));
    if let Some(DisplayedHand { play, .. }) = hand {
        let boards = std::iter::once(&play.board)
            .chain(&play.second_board)
            .filter(|board| !board.is_empty());
        let parts: Vec<_> = play.pots.iter().map(|pot| pot.amount.to_string()).collect();
        let pots = if parts.len() > 1 {
            format!(" (main and side pots: {})", parts.join(", "))
        } else {
            String::new()
        };
        lines.push(format!(
            "  {}Pot {}{pots}",
            boards.map(|board| format!("Board {}   ", format_cards(board))).collect::<String>(),
            play.pot
        ));
    }
    if !view.missing_cashiers.is_empty() {
        let quorum = view.settings.cashiers.as_ref().map_or(0, |cashiers| cashiers.quorum);
        let urls = crate::output::escape_controls(&view.missing_cashiers.join(", ")).to_string();
        lines.push(format!(
            "  No hand begins until {quorum} cashiers have signed. Waiting for: {urls}"
        ));
    }
    lines
}

fn format_bet_prompt(choices: &Choices) -> String {
    let call = choices
        .call
        .map(|chips| if chips == 0 { "(c)heck".into() } else { format!("(c)all {chips}") });
    let raise = choices.raise.map(|raise| match raise.min == raise.max {
        true => format!("(r)aise to {}", raise.min),
        false => format!("(r)aise to {}..{}, (m)ax", raise.min, raise.max),
    });
    let options = [
        choices.fold.then(|| "(f)old".into()),
        choices.bring_in.map(|chips| format!("(b)ring in {chips}")),
        call,
        raise,
    ];
    options.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Formats the player's legal commands and remaining time, or returns `None` if no decision is due.
pub fn format_prompt(view: &View) -> Option<String> {
    let options = match view.prompt.as_ref()? {
        Ask::Bet(choices) => format_bet_prompt(choices),
        Ask::Discard => "(d)iscard and the cards, such as `d 7h 2c`, or (p)at".into(),
        Ask::RunTwice => "run it twice? (y)es, (n)o".into(),
        Ask::Showdown => "(s)how, muck".into(),
        Ask::Offer => {
            return Some("You win. (s)how, with cards to show only those, or muck".into());
        }
    };
    let turn = view.countdown.turn.div_ceil(1000);
    let time_bank = (view.countdown.limit - view.countdown.turn).div_ceil(1000);
    Some(format!("Your turn ({turn} s, and {time_bank} s in the bank): {options}"))
}

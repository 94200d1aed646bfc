//! Writes the showdown, the payouts and the summary.

use cutcard_rules::{Action, Card, Chips, Move, Outcome, Status, Step};

use super::{RUN_LABELS, Writer, join_with_spaces, write_line};

impl Writer<'_> {
    /// Returns each complete board, with the label of its run.
    fn list_boards(&self) -> Vec<(&'static str, Vec<Card>)> {
        match self.hand.second_board().filter(|second| second.len() == 5) {
            Some(second) => {
                vec![(RUN_LABELS[0], self.hand.board().to_vec()), (RUN_LABELS[1], second.to_vec())]
            }
            None => vec![("", self.hand.board().to_vec())],
        }
    }

    fn list_public_cards(&self, player: usize) -> Vec<Card> {
        self.hand
            .get_hole_cards(player)
            .iter()
            .filter(|hole| hole.is_public())
            .filter_map(|hole| hole.card)
            .collect()
    }

    pub(super) fn write_showdown(&mut self, mucks: &[usize]) {
        let hand = self.hand;
        let mut showing_players: Vec<usize> = Vec::new();
        for player in hand
            .steps()
            .iter()
            .filter(|step| step.kind == Move::Show)
            .filter_map(|step| step.player)
        {
            if !showing_players.contains(&player) && hand.is_live(player) {
                showing_players.push(player);
            }
        }
        let pots = hand.outcome().map_or(&[][..], |outcome| &outcome.pots);
        let side_pots = pots.last().map_or(0, |pot| pot.index);
        for (run, (label, board)) in self.list_boards().into_iter().enumerate() {
            if hand.outcome().is_some_and(|outcome| outcome.showdown) || !mucks.is_empty() {
                write_line!(self, "*** {label}SHOW DOWN ***");
            }
            for &player in showing_players.iter().filter(|&&player| hand.is_tabled(player)) {
                let cards = self.list_public_cards(player);
                write_line!(
                    self,
                    "{}: shows [{}] ({})",
                    self.names[player],
                    join_with_spaces(&cards),
                    hand.get_game().describe_holding(&cards, &board)
                );
            }
            for &player in mucks.iter().filter(|_| run == 0) {
                write_line!(self, "{}: mucks hand", self.names[player]);
            }
            for pot in pots.iter().rev().filter(|pot| pot.run == run) {
                let from = format_pot_name(pot.index, side_pots).to_lowercase();
                for award in &pot.awards {
                    write_line!(
                        self,
                        "{} collected {} from {from}",
                        self.names[award.player],
                        award.amount
                    );
                }
            }
        }
        for player in (0..hand.player_count())
            .filter(|&player| hand.is_over() && hand.is_live(player) && !hand.is_tabled(player))
        {
            match showing_players.contains(&player) {
                true => {
                    write_line!(
                        self,
                        "{}: shows [{}]",
                        self.names[player],
                        join_with_spaces(self.list_public_cards(player))
                    )
                }
                false => write_line!(self, "{}: doesn't show hand", self.names[player]),
            }
        }
    }

    pub(super) fn write_summary(&mut self, outcome: &Outcome) {
        let hand = self.hand;
        let side_pots = outcome.pots.last().map_or(0, |pot| pot.index);
        let size = |index| {
            outcome
                .pots
                .iter()
                .filter(|pot| pot.index == index)
                .map(|pot| pot.amount)
                .sum::<Chips>()
        };
        let parts = (0..=side_pots).filter(|_| side_pots > 0);
        let parts: String = parts
            .map(|index| format!(" {} {}.", format_pot_name(index, side_pots), size(index)))
            .collect();
        write_line!(
            self,
            "*** SUMMARY ***\nTotal pot {}{parts} | Rake 0",
            (0..=side_pots).map(size).sum::<Chips>()
        );
        let boards = self.list_boards();
        if boards.len() == 2 {
            write_line!(self, "Hand was run twice");
        }
        for (label, board) in boards.into_iter().filter(|(_, board)| !board.is_empty()) {
            write_line!(self, "{label}Board [{}]", join_with_spaces(board));
        }
        let (small, big) = self.find_blind_players();
        for player in self.list_players_by_seat() {
            let seat = self.history.get_seat_number(player);
            let positions = [
                (seat == self.get_button_seat() && !hand.get_game().is_stud(), " (button)"),
                (small == Some(player), " (small blind)"),
                (big == Some(player), " (big blind)"),
            ];
            let positions: String = positions
                .into_iter()
                .filter_map(|(applies, position)| applies.then_some(position))
                .collect();
            write_line!(
                self,
                "Seat {seat}: {}{positions} {}",
                self.names[player],
                self.format_player_result(player, outcome)
            );
        }
    }

    fn format_player_result(&self, player: usize, outcome: &Outcome) -> String {
        let hand = self.hand;
        let awards =
            outcome.pots.iter().flat_map(|pot| &pot.awards).filter(|award| award.player == player);
        let won: Chips = awards.map(|award| award.amount).sum();
        if outcome.showdown && hand.is_live(player) {
            let cards = self.list_public_cards(player);
            let result = if won > 0 { format!("won ({won})") } else { "lost".to_owned() };
            return format!(
                "showed [{}] and {result} with {}",
                join_with_spaces(&cards),
                hand.describe_holding(&cards)
            );
        }
        let is_exit = |(action, _): &(&Action, &Step)| match action {
            Action::Fold { player: folded } => *folded == player,
            Action::Forfeit { players } => players.contains(&player),
            _ => false,
        };
        let street = hand
            .actions()
            .iter()
            .zip(hand.steps())
            .find(is_exit)
            .map_or(0, |(_, step)| usize::from(step.street));
        let game = hand.get_game();
        let timing = match game.get_streets().len() {
            _ if game.is_stud() => [
                "on the 3rd Street",
                "on the 4th Street",
                "on the 5th Street",
                "on the 6th Street",
                "on the River",
            ][street],
            _ if game.has_board() => {
                ["before Flop", "on the Flop", "on the Turn", "on the River"][street]
            }
            2 => ["before the Draw", "after the Draw"][street],
            _ => [
                "before the Draw",
                "after the 1st Draw",
                "after the 2nd Draw",
                "after the 3rd Draw",
            ][street],
        };
        match hand.get_status(player) {
            _ if won > 0 || hand.is_live(player) => format!("collected ({won})"),
            Status::Mucked => "mucked".to_owned(),
            _ => format!("folded {timing}"),
        }
    }
}

fn format_pot_name(index: usize, side_pots: usize) -> String {
    match (index, side_pots) {
        (_, 0) => "Pot".to_owned(),
        (0, _) => "Main pot".to_owned(),
        (_, 1) => "Side pot".to_owned(),
        _ => format!("Side pot-{index}"),
    }
}

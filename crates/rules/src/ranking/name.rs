//! The English names of hands.

use super::{Category::*, Ranking, score::Score};

/// Each rank's letter, name and plural, from the low ace to the high one.
const RANK_NAMES: [[&str; 3]; 14] = [
    ["A", "ace", "aces"],
    ["2", "two", "twos"],
    ["3", "three", "threes"],
    ["4", "four", "fours"],
    ["5", "five", "fives"],
    ["6", "six", "sixes"],
    ["7", "seven", "sevens"],
    ["8", "eight", "eights"],
    ["9", "nine", "nines"],
    ["T", "ten", "tens"],
    ["J", "jack", "jacks"],
    ["Q", "queen", "queens"],
    ["K", "king", "kings"],
    ["A", "ace", "aces"],
];

pub(super) fn format_score(ranking: Ranking, score: Score) -> String {
    let rank_names = &RANK_NAMES[usize::from(!ranking.is_ace_low())..];
    let descending = |ranks: u32| {
        (0..13).rev().filter(move |rank| ranks >> rank & 1 == 1).map(|rank| rank_names[rank])
    };
    let nth = |ranks, n| descending(ranks).nth(n).unwrap_or_default();
    let [_, main, mains] = nth(score.get_main_ranks(), 0);
    let [_, kicker, kickers] = nth(score.get_kickers(), 0);
    let format_letters =
        || descending(score.get_kickers()).map(|[letter, ..]| letter).collect::<Vec<_>>().join("-");
    let with_kicker = |name: [&str; 3]| match kicker {
        "" => name.concat(),
        _ => [name[0], name[1], name[2], ", ", kicker, " kicker"].concat(),
    };
    match score.get_category() {
        HighCard if ranking == Ranking::Badugi => match score.get_kickers().count_ones() {
            4 => format!("{} badugi", format_letters()),
            count => format!(
                "{}-card {}",
                ["one", "two", "three"][count.saturating_sub(1) as usize],
                format_letters()
            ),
        },
        HighCard if ranking.is_low() => format!("{} low", format_letters()),
        HighCard => match nth(score.get_kickers(), 1) {
            [_, "", _] => format!("{kicker} high"),
            [_, second, _] => format!("{kicker} high, {second} kicker"),
        },
        Pair => with_kicker(["pair of ", mains, ""]),
        TwoPair => with_kicker([mains, " and ", nth(score.get_main_ranks(), 1)[2]]),
        Trips => with_kicker(["three ", mains, ""]),
        Straight => format!("{main}-high straight"),
        Flush => format!("{kicker}-high flush"),
        FullHouse => format!("{mains} full of {kickers}"),
        Quads => with_kicker(["four ", mains, ""]),
        StraightFlush if main == "ace" => "royal flush".to_owned(),
        StraightFlush => format!("{main}-high straight flush"),
    }
}

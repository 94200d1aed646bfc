//! Each seat's winnings, with confidence intervals.

use cutcard_protocol::Name;
use cutcard_rules::{Chips, MAX_SEATS};
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// Each seat's net chips in one sample: a hand, or all hands of one deck in duplicate mode.
pub(super) type SeatNets = [i64; MAX_SEATS];

/// When a curve reaches this many points, every second one is dropped.
const MAX_CHART_POINTS: usize = 512;

/// Beyond this, the t quantile changes by under 0.0003, so its iterative computation is not run on
/// larger values.
const MAX_DEGREES_OF_FREEDOM: u64 = 10_000;

/// The accumulated results of a match.
#[derive(Clone, Debug, PartialEq)]
pub struct Standings {
    /// One for each seat, and then one for each bot.
    accumulators: Vec<Accumulator>,
    seat_count: usize,
    big_blind: Chips,
    hands_per_sample: u64,
    sample_count: u64,
    /// The number of samples between chart points, a power of two.
    stride: u64,
}

/// The winnings of one seat, or of all the seats of one bot.
#[derive(Clone, Debug, PartialEq)]
struct Accumulator {
    name: Name,
    seats: Vec<usize>,
    sum: i128,
    sum_of_squares: f64,
    /// The sum after every `stride` samples.
    points: Vec<i128>,
}

/// The result of a seat, or of a bot over all its seats.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Score {
    /// The bot's name.
    pub name: Name,
    /// The net result in chips.
    pub net: i128,
    /// The win rate, in big blinds per 100 hands and per seat.
    pub bb_per_100: f64,
    /// The half-width of the 95% confidence interval of `bb_per_100`, or `None` with fewer than two
    /// samples.
    pub ci95: Option<f64>,
}

impl Standings {
    /// The `bots` repeat to fill the `seats`.
    pub(super) fn new(
        seats: Vec<Name>,
        bots: Vec<Name>,
        big_blind: Chips,
        hands_per_sample: u64,
    ) -> Self {
        let seat_count = seats.len();
        let bot_count = bots.len();
        let create_accumulator = |name, seats| Accumulator {
            name,
            seats,
            sum: 0,
            sum_of_squares: 0.0,
            points: Vec::new(),
        };
        let seats =
            seats.into_iter().zip(0..).map(|(name, seat)| create_accumulator(name, vec![seat]));
        let bots = bots.into_iter().zip(0..).map(|(name, first)| {
            create_accumulator(name, (first..seat_count).step_by(bot_count).collect())
        });
        Self {
            accumulators: seats.chain(bots).collect(),
            seat_count,
            big_blind,
            hands_per_sample,
            sample_count: 0,
            stride: 1,
        }
    }

    pub(super) fn add_sample(&mut self, nets: &SeatNets) {
        self.sample_count += 1;
        let is_point = self.sample_count & (self.stride - 1) == 0;
        for accumulator in &mut self.accumulators {
            let net: i64 = accumulator.seats.iter().map(|&seat| nets[seat]).sum();
            accumulator.sum += i128::from(net);
            accumulator.sum_of_squares += net as f64 * net as f64;
            accumulator.points.extend(is_point.then_some(accumulator.sum));
        }
        if self.accumulators[0].points.len() == MAX_CHART_POINTS {
            self.stride *= 2;
            for accumulator in &mut self.accumulators {
                accumulator.points =
                    accumulator.points.iter().skip(1).step_by(2).copied().collect();
            }
        }
    }

    /// Returns the number of completed hands.
    pub fn count_hands(&self) -> u64 {
        self.sample_count * self.hands_per_sample
    }

    /// Returns the results in seat order.
    pub fn scores(&self) -> Vec<Score> {
        self.accumulators[..self.seat_count]
            .iter()
            .map(|accumulator| self.compute_score(accumulator))
            .collect()
    }

    /// Each bot's result over all its seats, in the order of the list of bots.
    pub fn compute_pooled_scores(&self) -> Vec<Score> {
        self.accumulators[self.seat_count..]
            .iter()
            .map(|accumulator| self.compute_score(accumulator))
            .collect()
    }

    fn compute_score(&self, accumulator: &Accumulator) -> Score {
        let sample_count = self.sample_count.max(1) as f64;
        let net = accumulator.sum as f64;
        let scale = 100.0
            / (self.big_blind * self.hands_per_sample * accumulator.seats.len() as u64) as f64;
        let variance =
            (accumulator.sum_of_squares - net * net / sample_count).max(0.0) / (sample_count - 1.0);
        let ci95 = (self.sample_count > 1).then(|| {
            compute_t_quantile(self.sample_count - 1) * (variance / sample_count).sqrt() * scale
        });
        Score {
            name: accumulator.name.clone(),
            net: accumulator.sum,
            bb_per_100: net / sample_count * scale,
            ci95,
        }
    }

    /// Returns each bot's score and its curve of (hands played, big blinds won). If there is only
    /// one bot, returns a curve for each seat.
    pub(super) fn compute_curves(&self) -> Vec<(Score, Vec<(u64, f64)>)> {
        let (seats, bots) = self.accumulators.split_at(self.seat_count);
        let compute_curve = |accumulator: &Accumulator| {
            let chart_points =
                (1..).map(|number| number * self.stride).zip(accumulator.points.iter().copied());
            let points = [(0, 0)]
                .into_iter()
                .chain(chart_points)
                .chain([(self.sample_count, accumulator.sum)]);
            let unit = self.big_blind as f64 * accumulator.seats.len() as f64;
            (
                self.compute_score(accumulator),
                points
                    .map(|(sample_count, sum)| {
                        (sample_count * self.hands_per_sample, sum as f64 / unit)
                    })
                    .collect(),
            )
        };
        if bots.len() > 1 { bots } else { seats }.iter().map(compute_curve).collect()
    }
}

/// Returns the 97.5th percentile of Student's t distribution.
fn compute_t_quantile(degrees_of_freedom: u64) -> f64 {
    let degrees_of_freedom = degrees_of_freedom.min(MAX_DEGREES_OF_FREEDOM) as f64;
    let distribution = StudentsT::new(0.0, 1.0, degrees_of_freedom);
    distribution.expect("there are at least two samples").inverse_cdf(0.975)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn t_quantile_matches_published_table() {
        let table =
            [(1, 12.706), (2, 4.303), (4, 2.776), (30, 2.042), (1000, 1.962), (1 << 40, 1.960)];
        for (degrees_of_freedom, expected) in table {
            let actual = compute_t_quantile(degrees_of_freedom);
            assert!((actual - expected).abs() < 0.0005, "{degrees_of_freedom}: {actual}");
        }
    }

    #[test]
    fn t_quantile_decreases_with_sample_count() {
        let quantiles: Vec<_> = (1..=MAX_DEGREES_OF_FREEDOM).map(compute_t_quantile).collect();
        assert!(quantiles.is_sorted_by(|previous, next| previous + 1e-6 > *next));
    }
}

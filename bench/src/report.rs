//! The table of benchmark results.

use std::fmt;
use std::time::Duration;

/// Rows of times, printed as a Markdown table.
#[derive(Default)]
pub struct Report {
    rows: Vec<[String; 7]>,
}

impl Report {
    /// Adds a row that compares Cutcard's time with a peer's. The goal is met if the peer takes at
    /// least `goal` times as long.
    pub fn add_speedup(
        &mut self,
        label: &str,
        ours: Duration,
        peer: &str,
        theirs: Duration,
        goal: f64,
    ) {
        let ratio = theirs.div_duration_f64(ours);
        let met = if ratio >= goal { "met" } else { "MISSED" };
        let ratio = format!("{ratio:.2}x");
        let goal = format!("{goal}x");
        self.rows.push([
            label.into(),
            format!("{ours:.2?}"),
            peer.into(),
            format!("{theirs:.2?}"),
            ratio,
            goal,
            met.into(),
        ]);
    }

    /// Adds a row whose goal is met if `ours` is at most `goal` times `theirs`.
    pub fn add_ratio_limit(
        &mut self,
        label: &str,
        ours: Duration,
        other: &str,
        theirs: Duration,
        goal: f64,
    ) {
        let ratio = ours.div_duration_f64(theirs);
        let met = if ratio <= goal { "met" } else { "MISSED" };
        let [ours, theirs] = [ours, theirs].map(|time| format!("{time:.2?}"));
        self.rows.push([
            label.into(),
            ours,
            other.into(),
            theirs,
            format!("{ratio:.2}x"),
            format!("≤ {goal}x"),
            met.into(),
        ]);
    }

    /// Adds a row whose goal is met if the measurement `ours` is at most `goal`.
    pub fn add_upper_bound(&mut self, label: &str, ours: f64, goal: f64, unit: &str) {
        let mut row: [String; 7] = Default::default();
        row[0] = label.into();
        row[1] = format!("{ours:.1} {unit}");
        row[5] = format!("≤ {goal} {unit}");
        row[6] = if ours <= goal { "met" } else { "MISSED" }.into();
        self.rows.push(row);
    }

    /// Adds a row with no comparison and no goal.
    pub fn add_timing(&mut self, label: &str, ours: Duration) {
        let mut row: [String; 7] = Default::default();
        row[0] = label.into();
        row[1] = format!("{ours:.2?}");
        self.rows.push(row);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head =
            ["What", "Cutcard", "Against", "Its time", "Ratio", "Goal", "Result"].map(String::from);
        let width = |column: usize| {
            self.rows.iter().chain([&head]).map(|row| row[column].chars().count()).max()
        };
        let widths: [usize; 7] = std::array::from_fn(|column| width(column).unwrap_or(0));
        for row in [&head, &widths.map(|width| "-".repeat(width))].into_iter().chain(&self.rows) {
            row.iter().zip(widths).try_for_each(|(cell, width)| write!(f, "| {cell:width$} "))?;
            writeln!(f, "|")?;
        }
        Ok(())
    }
}

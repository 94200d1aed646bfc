//! A match's winnings as an SVG chart.

use std::fmt::{self, Write};

use super::Standings;

const COLORS: [&str; 9] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c564b",
    "#7f7f7f",
];

/// The bounds of the plot area, within an image of 960 by 480.
const LEFT: f64 = 90.0;
const RIGHT: f64 = 660.0;
const TOP: f64 = 50.0;
const BOTTOM: f64 = 420.0;

impl Standings {
    /// Renders each bot's cumulative winnings in big blinds, averaged over its seats.
    pub fn render_chart(&self) -> String {
        let mut svg = String::new();
        self.write_svg(&mut svg).expect("writing to a string cannot fail");
        svg
    }

    fn write_svg(&self, svg: &mut String) -> fmt::Result {
        let curves = self.compute_curves();
        let hand_count = self.count_hands().max(1) as f64;
        let heights = curves.iter().flat_map(|(_, points)| points).map(|&(_, winnings)| winnings);
        let (low, high) = heights.fold((-1.0f64, 1.0f64), |(low, high), winnings| {
            (low.min(winnings), high.max(winnings))
        });
        let x = |hand: f64| LEFT + (RIGHT - LEFT) * hand / hand_count;
        let y = |winnings: f64| BOTTOM - (BOTTOM - TOP) * (winnings - low) / (high - low);

        write!(svg, r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 960 480""#)?;
        writeln!(svg, r#" font-family="sans-serif">"#)?;
        writeln!(svg, r#"<rect width="960" height="480" fill="white"/><g font-size="13">"#)?;
        let title = "Big blinds won, for each seat that a bot has";
        writeln!(svg, r#"<text x="{LEFT}" y="28" font-size="17">{title}</text>"#)?;
        writeln!(
            svg,
            r#"<text x="{}" y="464" text-anchor="middle">Hands</text>"#,
            x(hand_count / 2.0)
        )?;
        for winnings in compute_ticks(low, high) {
            let y = y(winnings);
            let color = if winnings == 0.0 { "#777" } else { "#e3e3e3" };
            writeln!(svg, r#"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="{color}"/>"#)?;
            writeln!(
                svg,
                r#"<text x="{}" y="{:.1}" text-anchor="end">{winnings}</text>"#,
                LEFT - 8.0,
                y + 4.0
            )?;
        }
        for hand in compute_ticks(0.0, hand_count) {
            writeln!(
                svg,
                r#"<text x="{:.1}" y="{}" text-anchor="middle">{hand}</text>"#,
                x(hand),
                BOTTOM + 20.0
            )?;
        }
        for (row, ((score, points), color)) in curves.iter().zip(COLORS).enumerate() {
            write!(svg, r#"<polyline fill="none" stroke="{color}" stroke-width="2" points=""#)?;
            points.iter().try_for_each(|&(hand, winnings)| {
                write!(svg, "{:.1},{:.1} ", x(hand as f64), y(winnings))
            })?;
            let name =
                score.name.as_str().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            let interval =
                score.ci95.map(|half_width| format!(" ± {half_width:.1}")).unwrap_or_default();
            let top = TOP + 42.0 * row as f64;
            writeln!(svg, r#""/><rect x="680" y="{top}" width="12" height="12" fill="{color}"/>"#)?;
            writeln!(svg, r#"<text x="700" y="{}">{name}</text>"#, top + 11.0)?;
            writeln!(
                svg,
                r#"<text x="700" y="{}">{:+.1}{interval} bb/100</text>"#,
                top + 28.0,
                score.bb_per_100
            )?;
        }
        writeln!(svg, "</g></svg>")
    }
}

/// Returns about seven evenly spaced round integers from `low` to `high`.
fn compute_ticks(low: f64, high: f64) -> impl Iterator<Item = f64> {
    let min_step = ((high - low) / 7.0).max(1.0);
    let power = 10f64.powi(min_step.log10() as i32);
    let step = [1.0, 2.0, 5.0]
        .map(|multiplier| multiplier * power)
        .into_iter()
        .find(|&step| step >= min_step);
    let step = step.unwrap_or(10.0 * power);
    ((low / step).ceil() as i64..=(high / step).floor() as i64)
        .map(move |index| index as f64 * step)
}

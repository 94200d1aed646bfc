// A chart of each player's cumulative winnings.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { formatChips, formatShortChips } from "../components/format";
import { NetAmount } from "../components/settlement";
import type { HandSummary } from "../core/types";

const COLOURS = ["#f2b84b", "#5cc8ff", "#ff7d8a", "#6fdc9b", "#c39bff", "#ff9f5a", "#e8eef2", "#38d6c9", "#c9d64f"];
const WIDTH = 600;
const HEIGHT = 200;

interface Series {
  name: string;
  total: number;
  /** The cumulative winnings before and after each hand that the player was dealt. */
  points: [hands: number, total: number][];
}

function buildSeries(summaries: HandSummary[]): Series[] {
  const allSeries = new Map<string, Series>();
  summaries.forEach(({ players, nets }, index) =>
    players.forEach(({ id, name }, player) => {
      const series = allSeries.get(id) ?? { name, total: 0, points: [] };
      if (series.points.at(-1)?.[0] !== index) series.points.push([index, series.total]);
      series.total += nets[player] ?? 0;
      series.points.push([index + 1, series.total]);
      allSeries.set(id, series);
    }),
  );
  return [...allSeries.values()];
}

export function WinningsChart({ summaries }: { summaries: HandSummary[] }): JSX.Element {
  const allSeries = useMemo(() => buildSeries(summaries), [summaries]);
  const totals = allSeries.flatMap(({ points }) => points.map(([, total]) => total));
  // The range includes -1 and 1, so it is never empty.
  const low = totals.reduce((a, b) => Math.min(a, b), -1);
  const high = totals.reduce((a, b) => Math.max(a, b), 1);
  const getY = (total: number): number => (HEIGHT * (high - total)) / (high - low);
  const getColour = (index: number): string | undefined => COLOURS[index % COLOURS.length];
  return (
    <figure class="chart">
      <figcaption class="muted">
        Chips won, hands {formatChips(summaries[0]?.number ?? 0)} to {formatChips(summaries.at(-1)?.number ?? 0)}
      </figcaption>
      <div class="plot" aria-hidden="true">
        <span>+{formatShortChips(high)}</span>
        <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} preserveAspectRatio="none">
          <path class="zero" d={`M0 ${getY(0)}H${WIDTH}`} />
          {allSeries.map(({ points }, index) => (
            <polyline
              key={index}
              stroke={getColour(index)}
              points={points.map(([hands, total]) => `${(WIDTH * hands) / summaries.length},${getY(total)}`).join(" ")}
            />
          ))}
        </svg>
        <span>−{formatShortChips(-low)}</span>
      </div>
      <ul class="legend">
        {allSeries.map(({ name, total }, index) => (
          <li key={index} style={{ "--colour": getColour(index) }}>
            <bdi>{name}</bdi> <NetAmount amount={total} />
          </li>
        ))}
      </ul>
    </figure>
  );
}

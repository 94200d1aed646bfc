// The blind levels, prizes and finishing places of a sit-and-go.
import type { JSX } from "preact";
import { formatChips, formatCount } from "../components/format";
import type { PanelProps } from "./panel-props";

export function Levels({ view }: PanelProps): JSX.Element {
  const {
    terms: { tournament },
    level,
    sheet: settlement,
  } = view;
  if (!tournament) return <p>This is a cash game.</p>;
  const levelLength = tournament.level_length;
  const totalShares = tournament.payouts.reduce((sum, share) => sum + share, 0);
  const finishes = level?.finishes.toSorted((a, b) => a.place - b.place) ?? [];
  return (
    <>
      <p>
        A level lasts{" "}
        {"hands" in levelLength
          ? formatCount(levelLength.hands, "hand")
          : formatCount(levelLength.seconds / 60, "minute")}
        . The buy-in is {formatChips(tournament.buy_in)}, and the prizes, from first place, are{" "}
        {tournament.payouts.map((share) => `${Math.round((100 * share) / totalShares)}%`).join(", ")}.
      </p>
      <ul class="rows">
        {finishes.map(({ id, place }) => (
          <li key={id}>
            <bdi>{settlement.balances.find((balance) => balance.id === id)?.name}</bdi>
            <b>Place {place}</b>
          </li>
        ))}
      </ul>
      <table>
        <thead>
          <tr>
            <th>Level</th>
            <th>Small blind</th>
            <th>Big blind</th>
            <th>Ante</th>
          </tr>
        </thead>
        <tbody>
          {tournament.levels.map((stakes, index) => (
            <tr key={index} aria-current={index + 1 === level?.number}>
              <th scope="row">{index + 1}</th>
              <td>{formatChips(stakes.small_blind)}</td>
              <td>{formatChips(stakes.big_blind)}</td>
              <td>{formatChips(stakes.ante)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

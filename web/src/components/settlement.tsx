// The balances and debts with which players settle up.
import type { JSX } from "preact";
import type { Settlement } from "../core/types";
import { formatChips, formatSignedChips } from "./format";
import { Download } from "./sharing";

export function NetAmount({ amount }: { amount: number }): JSX.Element {
  return <span class={amount > 0 ? "up" : amount < 0 ? "down" : "muted"}>{formatSignedChips(amount)}</span>;
}

interface Props {
  settlement: Settlement;
  /** Whether a contract pays, so that no player owes another. */
  hasEscrow?: boolean;
  getCsv(): string | Promise<string>;
}

export function SettlementTable({ settlement, hasEscrow, getCsv }: Props): JSX.Element {
  const debts = hasEscrow ? [] : settlement.debts;
  if (settlement.balances.length === 0) return <p class="muted">Nobody has sat down yet.</p>;
  return (
    <>
      <table>
        <thead>
          <tr>
            <th>Player</th>
            <th>Bought</th>
            <th>Cashed out</th>
            <th>At table</th>
            <th>Net</th>
          </tr>
        </thead>
        <tbody>
          {settlement.balances.map((balance) => (
            <tr key={balance.id}>
              <th scope="row">
                <bdi>{balance.name}</bdi>
              </th>
              <td>{formatChips(balance.paid_in)}</td>
              <td>{formatChips(balance.cashed_out)}</td>
              <td>{formatChips(balance.at_table)}</td>
              <td>
                <NetAmount amount={balance.net} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <h3>Who pays whom</h3>
      {debts.length === 0 && <p class="muted">{hasEscrow ? "The escrow pays everyone." : "Nobody owes anything."}</p>}
      <ul class="rows">
        {debts.map(({ from, to, chips: amount }) => (
          <li key={`${from}\n${to}`}>
            <span>
              <bdi>{from}</bdi> <span class="muted">pays</span> <bdi>{to}</bdi>
            </span>
            <b>{formatChips(amount)}</b>
          </li>
        ))}
      </ul>
      <Download label="Download as CSV" name="settle-up.csv" getContent={getCsv} />
    </>
  );
}

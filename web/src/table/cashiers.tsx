// The outside cashiers that a player must trust, and the state of each connection.
import type { JSX } from "preact";
import type { Cashiers as CashierSettings } from "../core/types";
import type { PanelProps } from "./panel-props";

export function formatQuorum({ members, quorum }: CashierSettings): string {
  return members.length === 1 ? "one outside cashier" : `any ${quorum} of ${members.length} outside cashiers`;
}

export function Cashiers({ view }: PanelProps): JSX.Element {
  const { cashiers } = view.terms;
  if (!cashiers) return <p>The host keeps this table's accounts.</p>;
  // Any set of this many cashiers overlaps every quorum.
  const requiredCount = cashiers.members.length - cashiers.quorum + 1;
  const isProtected = view.connected_cashiers.length >= requiredCount;
  return (
    <>
      <p>
        You trust {formatQuorum(cashiers)} with the table's {cashiers.escrow ? "money" : "chips"}: that many can sign
        anything. The table's owner chose them, and nothing shows that they are different people.
      </p>
      <ul class="rows">
        {cashiers.members.map(({ id, url }, index) => (
          <li key={id}>
            <span>
              {url} <code class="muted">{id.slice(0, 8)}</code>
              {id === view.owner ? " (the table's owner)" : id === view.host && " (the table's host)"}
            </span>
            {view.connected_cashiers.includes(index) ? <b class="up">Connected</b> : <b class="down">Not connected</b>}
          </li>
        ))}
      </ul>
      <p class={isProtected ? "muted" : "warning"}>
        While your browser reaches {requiredCount} of them who {requiredCount === 1 ? "is" : "are"} honest, the host can
        neither hide your turn nor ignore your move.{!isProtected && " It does not now."}
      </p>
    </>
  );
}

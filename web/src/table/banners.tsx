// Conditions that stay on the screen for as long as they hold, above the table and in every dialog.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatCount, formatList } from "../components/format";
import { Warning } from "../components/layout";
import type { TableView } from "../core/types";

/** Milliseconds for which a wait for cashiers is normal: every hand and every connection starts with one. */
const CASHIER_WARNING_DELAY = 3_000;

/** Returns the chips of the player's pending request of this `type`, if there is one. */
export function getPendingChips({ pending }: TableView, type: "top_up" | "refund"): number | undefined {
  return pending.flatMap((request) => (request.type === type ? [request.chips] : []))[0];
}

/** Shows `message` once this component has been mounted for `CASHIER_WARNING_DELAY`. */
function CashierWarning({ message }: { message: string }): JSX.Element | null {
  const [isDue, setDue] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setDue(true), CASHIER_WARNING_DELAY);
    return () => clearTimeout(timer);
  }, []);
  return isDue ? <output class="warning">{message}</output> : null;
}

export function Banners({ view }: { view: TableView }): JSX.Element {
  const { missing_cashiers, cashier_shortfall_message, pending } = view;
  const purchase = getPendingChips(view, "top_up");
  const refund = getPendingChips(view, "refund");
  const isCorrecting = pending.some((request) => request.type === "order" && request.order.type === "correct");
  return (
    <div class="banners">
      <Warning message={view.warning} />
      {cashier_shortfall_message && <CashierWarning message={cashier_shortfall_message} />}
      {missing_cashiers.length > 0 && (
        <CashierWarning
          message={`The table is waiting for ${formatCount(missing_cashiers.length, "cashier")}: ${formatList(missing_cashiers)}`}
        />
      )}
      {purchase !== undefined && (
        <output class="pending">Buying {formatCount(purchase, "chip")}, added between hands</output>
      )}
      {refund !== undefined && <output class="pending">Refunding {formatCount(refund, "chip")} between hands</output>}
      {isCorrecting && <output class="pending">Correcting a stack after this hand. Keep this tab open</output>}
    </div>
  );
}

/** The oldest of the `warnings` that the player has not dismissed. */
export function WarningQueue({ warnings }: { warnings: string[] }): JSX.Element | null {
  const [dismissedCount, setDismissedCount] = useState(0);
  const remainingCount = warnings.length - dismissedCount;
  if (remainingCount <= 0) return null;
  return (
    <div key={dismissedCount} class="warning dismissible" role="alert">
      <span>{warnings[dismissedCount]}.</span>
      <button onClick={() => setDismissedCount(dismissedCount + 1)}>{remainingCount > 1 ? "Next" : "Dismiss"}</button>
    </div>
  );
}

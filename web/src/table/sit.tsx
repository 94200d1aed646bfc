// The dialogs for taking a seat and for buying chips.
import type { JSX } from "preact";
import { useGame } from "../components/catalog";
import { AmountField, Field, Form } from "../components/form";
import { formatChips } from "../components/format";
import { readSettings, updateSettings } from "../components/settings";
import { callWorker } from "../core/client";
import { getPendingChips } from "./banners";
import { formatQuorum } from "./cashiers";
import type { PanelProps } from "./panel-props";

/** Names the outside cashiers that hold the chips, if the table has them. */
function Custody({ view, setPanel }: Pick<PanelProps, "view" | "setPanel">): JSX.Element | null {
  const { cashiers } = view.terms;
  if (!cashiers) return null;
  return (
    <p class="muted">
      {cashiers.escrow && "Chips are drawn from your deposit. "}You trust {formatQuorum(cashiers)}.{" "}
      <button type="button" class="link" onClick={() => setPanel(cashiers.escrow ? "wallet" : "cashiers")}>
        {cashiers.escrow ? "Wallet" : "See who they are"}
      </button>
    </p>
  );
}

export function Sit({ view, requestedSeat, setPanel }: PanelProps): JSX.Element {
  const { tournament, stack, min_buy_in, max_buy_in, approve } = view.terms;
  const defaultName = `Guest ${view.you.slice(0, 4)}`;
  const requestSeat = async ({ name = "", chips: amount }: Record<string, string>): Promise<void> => {
    const freeSeat = requestedSeat !== null && !view.seats[requestedSeat] ? requestedSeat : null;
    await callWorker("submitRequest", {
      type: "sit",
      name: name.trim() || defaultName,
      kind: "person",
      seat: freeSeat,
      buy_in: amount ? Number(amount) : null,
    });
    updateSettings({ name });
    setPanel(undefined);
  };
  return (
    <>
      <p class="muted">
        {useGame(view.game)?.name}, {view.formatted_stakes}.
        {tournament &&
          ` A sit-and-go: ${formatChips(tournament.buy_in)} to enter, for ${formatChips(tournament.starting_stack)} in chips.`}
        {approve && view.owner !== view.you && " The owner lets each player in."}
      </p>
      <Custody view={view} setPanel={setPanel} />
      <Form submitLabel="Sit down" onSubmit={requestSeat}>
        <Field
          label="Your name"
          name="name"
          defaultValue={readSettings().name}
          placeholder={defaultName}
          maxLength={40}
          autofocus
        />
        {!tournament && (
          <AmountField
            label={`Buy-in (${formatChips(min_buy_in)} to ${formatChips(max_buy_in)})`}
            name="chips"
            defaultValue={String(stack)}
            min={min_buy_in}
            max={max_buy_in}
            required
          />
        )}
      </Form>
      <button class="link" onClick={() => setPanel(undefined)}>
        Just watch
      </button>
    </>
  );
}

export function TopUp({ view, setPanel }: PanelProps): JSX.Element {
  const { stack, max_buy_in } = view.terms;
  const currentStack = view.seats[view.your_seat ?? -1]?.stack ?? 0;
  const buyChips = async ({ chips: amount }: Record<string, string>): Promise<void> => {
    await callWorker("submitRequest", { type: "top_up", chips: Number(amount) });
    setPanel(undefined);
  };
  if (getPendingChips(view, "top_up") !== undefined)
    return (
      <p class="muted">You have {formatChips(currentStack)}. You can buy more once this purchase has been added.</p>
    );
  return (
    <Form submitLabel="Buy" onSubmit={buyChips}>
      <p class="muted">
        You have {formatChips(currentStack)}. Chips come between hands, and bring a stack to {formatChips(max_buy_in)}{" "}
        at most.
      </p>
      <Custody view={view} setPanel={setPanel} />
      <AmountField
        label="Chips"
        name="chips"
        defaultValue={currentStack < stack ? String(stack - currentStack) : ""}
        placeholder="How many?"
        min={1}
        max={max_buy_in}
        required
        autofocus
      />
    </Form>
  );
}

// Pre-actions: deciding before one's turn. A pre-action lasts for one street, and calls at most the amount on its label.
import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { formatChips, formatShortChips } from "../components/format";
import type { Choices, Decision, TableView } from "../core/types";

interface PreAction {
  type: "check_or_fold" | "call" | "call_any";
  /** The most chips that it may put in. */
  limit: number;
}

function resolvePreAction({ type, limit }: PreAction, { call: callAmount, fold }: Choices): Decision | null {
  if (callAmount !== null && callAmount <= limit) return { action: "call" };
  return type === "check_or_fold" && fold ? { action: "fold" } : null;
}

interface Props {
  callCost: number;
  stack: number;
  armed?: PreAction;
  onChange(preAction?: PreAction): void;
}

function PreActionButtons({ callCost, stack, armed, onChange }: Props): JSX.Element {
  const [isConfirming, setConfirming] = useState(false);
  const renderToggle = (preAction: PreAction, label: string): JSX.Element => {
    const isArmed = armed?.type === preAction.type && armed.limit === preAction.limit;
    return (
      <button aria-pressed={isArmed} onClick={() => onChange(isArmed ? undefined : preAction)}>
        {label}
      </button>
    );
  };
  const armCallAny = (): void => {
    setConfirming(false);
    onChange({ type: "call_any", limit: stack });
  };
  return (
    <fieldset class="pre-actions" aria-label="Decide ahead of your turn">
      {isConfirming ? (
        // Cancel takes the position of "Call any", so no number of taps on one point can arm it.
        <>
          <button class="confirmation" onClick={armCallAny}>
            Call any bet, up to all {formatChips(stack)}
          </button>
          <button onClick={() => setConfirming(false)}>Cancel</button>
        </>
      ) : (
        <>
          {renderToggle({ type: "check_or_fold", limit: 0 }, callCost > 0 ? "Fold" : "Check / fold")}
          {renderToggle(
            { type: "call", limit: callCost },
            callCost > 0 ? `Call ${formatShortChips(callCost)}` : "Check",
          )}
          {armed?.type === "call_any" ? (
            renderToggle(armed, `Call up to ${formatShortChips(armed.limit)}`)
          ) : (
            <button onClick={() => setConfirming(true)}>Call any</button>
          )}
        </>
      )}
    </fieldset>
  );
}

/** Executes the armed pre-action when the turn comes. Returns its buttons, and whether it is answering this turn. */
export function usePreAction(
  view: TableView,
  submitDecision: (decision: Decision) => void,
): [JSX.Element | null, boolean] {
  const [selection, setSelection] = useState<{ preAction?: PreAction; scope: string }>();
  const { hand, ask: prompt, turn } = view;
  const ownPlayer = hand?.play.players[hand.players.findIndex((player) => player.id === view.you)];
  // A card that the player had not seen when arming ends the scope too.
  const scope = [hand?.number, hand?.play.street, hand?.play.board, ownPlayer?.hole.map(({ card }) => card)].join("/");
  const armed = selection?.scope === scope ? selection.preAction : undefined;
  const decision = armed && prompt?.type === "bet" ? resolvePreAction(armed, prompt) : null;
  useLayoutEffect(() => {
    if (decision) submitDecision(decision);
    // The pre-action outlasts the turn that it answers, so that the turn's own buttons never show.
    return turn && armed ? () => setSelection(undefined) : undefined;
  }, [turn]);

  // Until the player's own action is in the log, the price on the screen is out of date.
  const isActionInFlight = view.step === "bet" && view.waiting_for.includes(view.your_seat ?? -1);
  const isBetting = ["bet", "deal"].includes(view.step) && !hand?.play.outcome;
  if (!hand || ownPlayer?.status !== "active" || !isBetting || isActionInFlight) return [null, decision !== null];
  const callCost = Math.min(ownPlayer.stack, Math.max(...hand.play.players.map(({ bet }) => bet)) - ownPlayer.bet);
  const buttons = (
    <PreActionButtons
      key={scope}
      callCost={callCost}
      stack={ownPlayer.stack}
      armed={armed}
      onChange={(preAction) => setSelection({ preAction, scope })}
    />
  );
  return [buttons, decision !== null];
}

// The buttons of a turn. They offer exactly what the core's `Ask` lists.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { formatCount, formatShortChips } from "../components/format";
import type { Ask, Choices, Decision, TableView } from "../core/types";
import { BetSizeInput } from "./bet-size";
import { useShortcuts } from "./shortcuts";

type Decide = (decision: Decision) => void;

interface Choice {
  label: string;
  amount?: number;
  key: string;
  style?: string;
  /** Absent while the choice is not complete. */
  decision?: Decision;
}

function Buttons({ choices, submitDecision }: { choices: Choice[]; submitDecision: Decide }): JSX.Element {
  const container = useRef<HTMLDivElement>(null);
  // A shortcut clicks its button, so that the input guard applies to it too.
  const clickButton = (index: number): void => container.current?.querySelectorAll("button")[index]?.click();
  useShortcuts(Object.fromEntries(choices.map(({ key }, index) => [key, () => clickButton(index)])));
  return (
    <div ref={container} class="choices">
      {choices.map(({ label, amount, key, style, decision }) => (
        <button
          key={key}
          class={style}
          disabled={!decision}
          aria-keyshortcuts={key}
          // Within a turn, a label changes only by the player's own choice of a size or of cards.
          data-meaning={key}
          onClick={() => decision && submitDecision(decision)}
        >
          {label} {amount !== undefined && <b>{formatShortChips(amount)}</b>}
          <kbd aria-hidden="true">{key}</kbd>
        </button>
      ))}
    </div>
  );
}

function Betting({
  view,
  prompt,
  submitDecision,
}: {
  view: TableView;
  prompt: Choices;
  submitDecision: Decide;
}): JSX.Element {
  const { raise, call: callAmount, bring_in } = prompt;
  const [amountText, setAmountText] = useState(String(raise?.min));
  const to = Number(amountText);
  const stack = view.seats[view.your_seat ?? -1]?.stack;
  const choices: Choice[] = [];
  if (prompt.fold)
    choices.push({ label: "Fold", key: "f", style: callAmount === 0 ? "" : "fold", decision: { action: "fold" } });
  if (bring_in !== null)
    choices.push({ label: "Bring in", amount: bring_in, key: "c", style: "call", decision: { action: "bring_in" } });
  if (callAmount !== null) {
    const label = callAmount === 0 ? "Check" : callAmount === stack ? "Call all-in" : "Call";
    choices.push({ label, amount: callAmount || undefined, key: "c", style: "call", decision: { action: "call" } });
  }
  if (raise) {
    const hasBet = view.hand?.play.players.some((player) => player.bet > 0);
    const isAllIn = view.bet_sizes.some((size) => size.is_all_in && size.to === to);
    const label = isAllIn ? "All-in" : bring_in !== null ? "Complete" : hasBet ? "Raise to" : "Bet";
    const isLegal = Number.isInteger(to) && to >= raise.min && to <= raise.max;
    choices.push({
      label,
      amount: isLegal ? to : undefined,
      key: "r",
      style: "primary",
      decision: isLegal ? { action: "raise", to } : undefined,
    });
  }
  return (
    <>
      {raise && raise.min < raise.max && (
        <BetSizeInput
          {...raise}
          presets={view.bet_sizes}
          amountText={amountText}
          setAmountText={setAmountText}
          onEnter={() => submitDecision({ action: "raise", to })}
        />
      )}
      <Buttons choices={choices} submitDecision={submitDecision} />
    </>
  );
}

function listNonBettingChoices(
  type: Exclude<Ask["type"], "bet">,
  selectedSlots: number[],
): [hint: string, choices: Choice[]] {
  const muck: Choice = { label: "Muck", key: "m", decision: { action: "muck" } };
  const buildShowChoice = (label: string, slots: number[] | null): Choice => ({
    label,
    key: "s",
    style: "primary",
    decision: { action: "show", slots },
  });
  const buildVote = (agree: boolean): Decision => ({ action: "run_twice", agree });
  switch (type) {
    case "discard": {
      const label = selectedSlots.length > 0 ? `Draw ${formatCount(selectedSlots.length, "card")}` : "Stand pat";
      return [
        "Tap the cards to throw away",
        [{ label, key: "d", style: "primary", decision: { action: "discard", slots: selectedSlots } }],
      ];
    }
    case "run_twice":
      return [
        "Deal the rest twice, each time for half the pot?",
        [
          { label: "Run it once", key: "o", decision: buildVote(false) },
          { label: "Run it twice", key: "t", style: "primary", decision: buildVote(true) },
        ],
      ];
    case "showdown":
      return ["Show your hand, or muck it and give up the pot", [muck, buildShowChoice("Show", null)]];
    case "offer":
      return [
        "You win. Tap cards to show only those",
        [
          muck,
          selectedSlots.length > 0
            ? buildShowChoice(`Show ${formatCount(selectedSlots.length, "card")}`, selectedSlots)
            : buildShowChoice("Show", null),
        ],
      ];
  }
}

interface Props {
  view: TableView;
  prompt: Ask;
  selectedSlots: number[];
  submitDecision: Decide;
}

export function Actions({ view, prompt, selectedSlots, submitDecision }: Props): JSX.Element {
  if (prompt.type === "bet") return <Betting view={view} prompt={prompt} submitDecision={submitDecision} />;
  const [hint, choices] = listNonBettingChoices(prompt.type, selectedSlots);
  return (
    <>
      <p class="status">{hint}</p>
      <Buttons choices={choices} submitDecision={submitDecision} />
    </>
  );
}

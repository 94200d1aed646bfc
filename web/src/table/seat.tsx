// One player at the table: cards, name, stack, last move and clock.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { PlayingCard } from "../components/card";
import { formatShortChips } from "../components/format";
import type { Card, Kind, PlayerView, SeatView } from "../core/types";

/** When the turn and the time bank end, by `performance.now()`, and their full durations in milliseconds. */
export interface Clock {
  turnEnds: number;
  bankEnds: number;
  turn: number;
  bank: number;
}

/** The player's selection among their own hole cards, for a discard or a show. */
export interface CardSelection {
  selectedSlots: number[];
  toggleSlot(slot: number): void;
}

const ACTION_LABELS: Record<string, string> = {
  bring_in: "Bring-in",
  check: "Check",
  call: "Call",
  bet: "Bet",
  complete: "Complete",
  raise: "Raise",
  stand_pat: "Pat",
};
const STATUS_LABELS: Record<string, string> = {
  all_in: "All-in",
  folded: "Fold",
  mucked: "Muck",
  forfeited: "Timed out",
};

export function KindLabel({ kind }: { kind: Kind }): JSX.Element | null {
  if (kind === "person") return null;
  const title = kind === "bot" ? "A program" : "A program that the host runs, so the host knows its cards";
  return (
    <span class="kind" title={title}>
      {kind === "bot" ? "bot" : "host's bot"}
    </span>
  );
}

/** The player in a seat. A replay has no value for `sitting_out`. */
export type Occupant = Pick<SeatView, "id" | "name" | "kind" | "stack"> & Partial<Pick<SeatView, "sitting_out">>;

interface Props {
  displayedPlayer: Occupant;
  hasLeft: boolean;
  play?: PlayerView;
  /** It is part of each card's key, so that every hand replays the deal animation. */
  handNumber?: number;
  winnings: number;
  isHandOver: boolean;
  hasButton: boolean;
  isStud: boolean;
  getHighlight(card: Card | null): string;
  clock?: Clock;
  selection?: CardSelection;
}

function getStatusTag({
  displayedPlayer,
  hasLeft,
  play,
  winnings,
  isHandOver,
}: Props): [message: string, style: string] {
  const move = play?.last_action;
  if (winnings > 0) return [`+${formatShortChips(winnings)}`, "won"];
  if (hasLeft) return ["Left", ""];
  if (displayedPlayer.sitting_out) return ["Away", ""];
  if (isHandOver && play?.status === "all_in") return ["", ""];
  if (play && play.status !== "active")
    return [STATUS_LABELS[play.status] ?? "", play.status === "all_in" ? "raise" : ""];
  if (!move || isHandOver) return ["", ""];
  return move.kind === "discard" ? [`Drew ${move.cards}`, "call"] : [ACTION_LABELS[move.kind] ?? "", move.kind];
}

export function Seat(props: Props): JSX.Element {
  const { displayedPlayer, play, handNumber, winnings, hasButton, isStud, getHighlight, clock, selection } = props;
  const isInHand = play?.status === "active" || play?.status === "all_in";
  const [message, style] = getStatusTag(props);
  // A folded hand stays visible only to the player who knows its down cards.
  const hole = isInHand || play?.hole.some(({ card, face }) => card && face === "down") ? (play?.hole ?? []) : [];
  const state = [
    winnings > 0 && "winner",
    clock && "deciding",
    (play ? !isInHand : displayedPlayer.sitting_out) && "out",
  ];
  return (
    <section class={`seat ${state.filter(Boolean).join(" ")}`} aria-label={displayedPlayer.name}>
      <div class="hole">
        {hole.map(({ card, face, shown }, slot) => {
          const slotClass = `slot ${card ? "" : "face-down"} ${isStud && face === "down" && !shown ? "private" : ""}`;
          const cardElement = <PlayingCard card={card} highlight={getHighlight(card)} />;
          const key = `${handNumber}/${card ?? slot}`;
          return selection ? (
            <button
              key={key}
              class={slotClass}
              aria-pressed={selection.selectedSlots.includes(slot)}
              onClick={() => selection.toggleSlot(slot)}
            >
              {cardElement}
            </button>
          ) : (
            <span key={key} class={slotClass}>
              {cardElement}
            </span>
          );
        })}
      </div>
      <div class="name-plate">
        <bdi class="name" title={displayedPlayer.name}>
          {displayedPlayer.name}
        </bdi>
        <b class="chips">{formatShortChips(displayedPlayer.stack)}</b>
        <KindLabel kind={displayedPlayer.kind} />
        {hasButton && (
          <span class="dealer" title="Dealer button">
            D
          </span>
        )}
        {clock ? <Countdown clock={clock} /> : message && <span class={`tag ${style}`}>{message}</span>}
      </div>
    </section>
  );
}

function Countdown({ clock }: { clock: Clock }): JSX.Element {
  const [, forceRender] = useState({});
  useEffect(() => {
    const timer = setInterval(() => forceRender({}), 250);
    return () => clearInterval(timer);
  }, []);
  const now = performance.now();
  const isInTimeBank = now >= clock.turnEnds;
  const remainingTime = Math.max(0, (isInTimeBank ? clock.bankEnds : clock.turnEnds) - now);
  const fraction = Math.min(1, remainingTime / Math.max(1, isInTimeBank ? clock.bank : clock.turn));
  return (
    <>
      <span class={`clock ${isInTimeBank ? "banked" : ""}`} style={{ "--left": fraction }} />
      {(isInTimeBank || remainingTime < 10_000) && (
        <span class="tag raise" role="timer">
          {remainingTime === 0 ? "Offline?" : `${isInTimeBank ? "Bank " : ""}${Math.ceil(remainingTime / 1000)}`}
        </span>
      )}
    </>
  );
}

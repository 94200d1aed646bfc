// Draws the table, for live play and for replays. style/felt.css lays out the seat positions.
import type { ComponentChildren, JSX } from "preact";
import { PlayingCard } from "../components/card";
import { useGame } from "../components/catalog";
import { formatShortChips } from "../components/format";
import { useSettings } from "../components/settings";
import type { Card, DisplayedHand } from "../core/types";
import { type CardSelection, type Clock, type Occupant, Seat } from "./seat";

/** For each seat count, the positions clockwise from the viewer's left to the top. The right side mirrors them. */
const LEFT_POSITIONS: Record<number, string[]> = {
  2: [],
  3: ["high"],
  4: ["side"],
  5: ["low", "high"],
  6: ["low", "high"],
  7: ["low", "upper", "near-top"],
  8: ["corner", "middle", "high"],
  9: ["corner", "middle", "upper", "near-top"],
};

function listPositions(seatCount: number): string[] {
  const left = LEFT_POSITIONS[seatCount] ?? [];
  const right = left.toReversed().map((position) => `${position} right`);
  return ["hero", ...left.map((position) => `${position} left`), ...(seatCount % 2 === 0 ? ["top"] : []), ...right];
}

interface Props {
  seats: (Occupant | null)[];
  hand: DisplayedHand | null;
  /** The index of the seat that is drawn at the bottom. */
  heroSeat: number;
  /** The indexes of the seats whose turn it is. */
  actingSeats?: number[];
  clock?: Clock;
  selection?: CardSelection;
  onSit?(seat: number): void;
  /** The content of the centre while there is no hand. */
  children?: ComponentChildren;
}

export function Felt({
  seats,
  hand,
  heroSeat,
  actingSeats = [],
  clock,
  selection,
  onSit,
  children,
}: Props): JSX.Element {
  const isStud = useGame(hand?.play.game ?? "")?.is_stud ?? false;
  const awards = hand?.play.outcome?.pots.flatMap((pot) => pot.awards) ?? [];
  const winningCards = awards.flatMap((award) => award.holding?.cards ?? []);
  const getHighlight = (card: Card | null): string =>
    winningCards.length === 0 ? "" : card && winningCards.includes(card) ? "winning" : "unused";
  const positions = listPositions(seats.length);

  const renderSeat = (occupant: Occupant | null, seatIndex: number): JSX.Element => {
    const position = positions[(seatIndex - heroSeat + seats.length) % seats.length];
    const index = hand?.players.findIndex(({ seat, id }) => seat === seatIndex && id === (occupant?.id ?? id)) ?? -1;
    const player = hand?.players[index];
    const play = hand?.play.players[index];
    // A player who left when the hand ended is still drawn with its result.
    const displayedPlayer = occupant ?? (player && play && { ...player, stack: play.stack });
    return (
      <div key={seatIndex} class={`seat-position ${position}`}>
        {displayedPlayer ? (
          <Seat
            displayedPlayer={displayedPlayer}
            hasLeft={!occupant}
            play={play}
            handNumber={hand?.number}
            winnings={awards.reduce((sum, award) => sum + (award.player === index ? award.amount : 0), 0)}
            isHandOver={awards.length > 0}
            hasButton={!isStud && hand?.button === seatIndex}
            isStud={isStud}
            getHighlight={getHighlight}
            clock={actingSeats.includes(seatIndex) ? clock : undefined}
            selection={seatIndex === heroSeat ? selection : undefined}
          />
        ) : (
          <button
            class="seat empty"
            disabled={!onSit}
            aria-label={`Seat ${seatIndex + 1} is free`}
            onClick={() => onSit?.(seatIndex)}
          >
            {onSit ? "Sit" : "Free"}
          </button>
        )}
        {play && play.bet > 0 && (
          <span class="bet">
            <span class="visually-hidden">bet </span>
            {formatShortChips(play.bet)}
          </span>
        )}
      </div>
    );
  };

  const renderBoard = (cards: Card[], label: string): JSX.Element => (
    <section class="board" aria-label={label}>
      {cards.map((card) => (
        <PlayingCard key={`${hand?.number}${card}`} card={card} highlight={getHighlight(card)} />
      ))}
    </section>
  );

  return (
    <div class={`felt-container ${useSettings().fourColours ? "four-colours" : ""}`}>
      <div class={`felt ${isStud ? "stud" : ""}`}>
        <div class="felt-surface" />
        {hand ? (
          <div class={`centre ${hand.play.second_board ? "twice" : ""}`}>
            <Pots hand={hand} />
            {renderBoard(hand.play.board, "Board")}
            {hand.play.second_board && renderBoard(hand.play.second_board, "Second board")}
          </div>
        ) : (
          <div class="centre vacant">{children}</div>
        )}
        {seats.map(renderSeat)}
      </div>
    </div>
  );
}

function Pots({ hand: { play } }: { hand: DisplayedHand }): JSX.Element {
  const awarded = play.outcome?.pots.flatMap((pot) => pot.awards).reduce((sum, award) => sum + award.amount, 0);
  return (
    <div class="pots">
      <span class="pot">
        Pot <b>{formatShortChips(awarded ?? play.pot)}</b>
      </span>
      {play.pots.length > 1 && !play.outcome && (
        <span class="side-pots">
          {play.pots.map(({ amount }, index) => (
            <span key={index}>
              {index === 0 ? "Main" : "Side"} {formatShortChips(amount)}
            </span>
          ))}
        </span>
      )}
    </div>
  );
}

// After an all-in, the whole board arrives at once. This reveals it a street at a time, and never delays a decision.
import { useEffect, useRef, useState } from "preact/hooks";
import type { TableView } from "../core/types";

const STREET_DELAY = 650;

/** Returns `finalView` with only `cardCount` board cards, no result, and the chips of `before`. */
function buildPartialView(before: TableView, finalView: TableView, cardCount: number): TableView {
  if (!finalView.hand || !before.hand) return finalView;
  const { play } = finalView.hand;
  const players = play.players.map((player) => ({ ...player, holding: null, last_action: null }));
  const { pot, pots } = before.hand.play;
  const partialPlay = {
    ...play,
    board: play.board.slice(0, cardCount),
    second_board: null,
    outcome: null,
    players,
    pot,
    pots,
  };
  return {
    ...finalView,
    step: "deal",
    is_preparing: false,
    award_lines: [],
    waiting_for: [],
    seats: before.seats,
    hand: { ...finalView.hand, awards: [], play: partialPlay },
  };
}

export function useRunOut(view: TableView): TableView {
  const previousView = useRef(view);
  const queuedViews = useRef<TableView[]>([]);
  const [, forceRender] = useState({});
  const before = previousView.current.hand;
  const after = view.hand;
  if (before && after?.number === before.number && !before.play.outcome && after.play.outcome) {
    const boardSizes = [0, 3, 4].filter(
      (cardCount) => cardCount >= before.play.board.length && cardCount < after.play.board.length,
    );
    queuedViews.current = boardSizes.map((cardCount) => buildPartialView(previousView.current, view, cardCount));
  }
  if (view.ask || after?.number !== before?.number) queuedViews.current = [];
  previousView.current = view;
  const currentView = queuedViews.current[0];
  useEffect(() => {
    if (!currentView) return;
    const timer = setTimeout(() => forceRender(queuedViews.current.shift() ?? {}), STREET_DELAY);
    return () => clearTimeout(timer);
  }, [currentView]);
  return currentView ?? view;
}

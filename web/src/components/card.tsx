// Playing cards. The suits are SVG paths, because fonts differ and some draw them as emoji.
import type { JSX } from "preact";
import type { Card } from "../core/types";

const SUITS: Record<string, [name: string, outline: string]> = {
  s: [
    "spades",
    "M12 1C9 6 2 9.5 2 14.5a4.8 4.8 0 0 0 8.7 2.8c-.3 2.4-1.2 4.3-2.7 5.7h8c-1.5-1.4-2.4-3.3-2.7-5.7A4.8 4.8 0 0 0 22 14.5C22 9.5 15 6 12 1z",
  ],
  h: ["hearts", "M12 23C9 18 1.5 13.5 1.5 7.6A5.4 5.4 0 0 1 12 5.8a5.4 5.4 0 0 1 10.5 1.8C22.5 13.5 15 18 12 23z"],
  d: ["diamonds", "M12 .5q4 6.5 9.5 11.5Q16 17 12 23.5Q8 17 2.5 12Q8 7 12 .5z"],
  c: [
    "clubs",
    "M12 1a5 5 0 0 0-3.9 8.2a5 5 0 1 0 2.7 7.5c-.2 2.6-1.1 4.8-2.8 6.3h8c-1.7-1.5-2.6-3.7-2.8-6.3a5 5 0 1 0 2.7-7.5A5 5 0 0 0 12 1z",
  ],
};
const RANKS: Record<string, string> = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };

export function formatCardName(card: Card | null): string {
  if (!card) return "face-down card";
  return `${RANKS[card.charAt(0)] ?? card.charAt(0)} of ${SUITS[card.charAt(1)]?.[0]}`;
}

/** `highlight` is the CSS class that marks the card as part of a winning hand, or as unused by one. */
export function PlayingCard({ card, highlight = "" }: { card: Card | null; highlight?: string }): JSX.Element {
  const [suit = "", outline] = SUITS[card?.charAt(1) ?? ""] ?? [];
  return (
    <span class={`card ${card ? suit : "back"} ${highlight}`}>
      <span class="visually-hidden">{formatCardName(card)}</span>
      {card && (
        <svg viewBox="0 0 50 70" aria-hidden="true">
          <text x="13" y="22" textLength={card.startsWith("T") ? 22 : undefined} lengthAdjust="spacingAndGlyphs">
            {card.charAt(0).replace("T", "10")}
          </text>
          <path d={outline} transform="translate(4.6 26) scale(.7)" />
          <path d={outline} transform="translate(22 41) scale(1.05)" />
        </svg>
      )}
    </span>
  );
}

// Renders the core's lines of text, by the type of each segment.
import type { ComponentChildren, JSX } from "preact";
import type { Card, Segment, TextLine } from "../core/types";
import { formatCardName } from "./card";
import { formatChips } from "./format";

const SUIT_SYMBOLS: Record<string, string> = { s: "♠", h: "♥", d: "♦", c: "♣" };

/** This variation selector stops a suit symbol from being drawn as an emoji. */
const TEXT_PRESENTATION = "\ufe0e";

function renderCards(cards: Card[]): JSX.Element {
  const formatCard = (card: Card): string =>
    card.charAt(0).replace("T", "10") + SUIT_SYMBOLS[card.charAt(1)] + TEXT_PRESENTATION;
  return <span class="card-text">{cards.map(formatCard).join(" ")}</span>;
}

interface Props {
  line: TextLine;
  /** Whether amounts have thousands separators. */
  groupDigits?: boolean;
}

export function LineText({ line, groupDigits }: Props): JSX.Element {
  const renderSegment = (segment: Segment): ComponentChildren => {
    switch (segment.type) {
      case "text":
        return segment.value;
      case "player":
        return <bdi>{segment.value}</bdi>;
      case "chips":
        return groupDigits ? formatChips(segment.value) : segment.value;
      case "cards":
        return renderCards(segment.value);
      case "winning_cards":
        return <> {renderCards(segment.value)}</>;
    }
  };
  return <>{line.map(renderSegment)}</>;
}

export function Awards({ lines }: { lines: TextLine[] }): JSX.Element {
  return (
    <ul class="awards">
      {lines.map((line, index) => (
        <li key={index}>
          <LineText line={line} groupDigits />
        </li>
      ))}
    </ul>
  );
}

/** Formats `line` for a screen reader, with the full name of each card. */
export function formatSpokenLine(line: TextLine): string {
  const formatSegment = ({ type, value }: Segment): string | number => {
    if (!Array.isArray(value)) return value;
    const cardNames = value.map(formatCardName).join(", ");
    return type === "winning_cards" ? ` (${cardNames})` : cardNames;
  };
  return line.map(formatSegment).join("");
}

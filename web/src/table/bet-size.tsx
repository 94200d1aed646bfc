// The controls for the size of a bet: presets, a slider and a number field.
import type { JSX, TargetedEvent } from "preact";
import { useState } from "preact/hooks";
import type { BetSize } from "../core/types";

const SLIDER_STEPS = 100;

interface Props {
  min: number;
  max: number;
  presets: BetSize[];
  amountText: string;
  setAmountText(amountText: string): void;
  onEnter(): void;
}

export function BetSizeInput({ min, max, presets, amountText, setAmountText, onEnter }: Props): JSX.Element {
  const [lastPosition, setLastPosition] = useState(0);
  const to = Number(amountText);
  // The slider is quadratic, because most bets are small relative to a stack.
  const getAmountAt = (position: number): number => min + Math.round((max - min) * (position / SLIDER_STEPS) ** 2);
  const position =
    getAmountAt(lastPosition) === to ? lastPosition : SLIDER_STEPS * Math.sqrt(Math.max(0, to - min) / (max - min));
  const handleSlide = ({ currentTarget }: TargetedEvent<HTMLInputElement>): void => {
    setLastPosition(currentTarget.valueAsNumber);
    setAmountText(String(getAmountAt(currentTarget.valueAsNumber)));
  };
  const handleSubmit = (event: Event): void => {
    event.preventDefault();
    onEnter();
  };
  return (
    <form class="bet-size" onSubmit={handleSubmit}>
      <div class="sizes">
        {presets.map((size) => (
          <button
            key={size.label}
            type="button"
            aria-pressed={size.to === to}
            onClick={() => setAmountText(String(size.to))}
          >
            {size.label}
          </button>
        ))}
      </div>
      <input
        type="range"
        aria-label="Bet size"
        aria-valuetext={amountText}
        max={SLIDER_STEPS}
        value={position}
        onInput={handleSlide}
      />
      <input
        type="number"
        aria-label="Exact bet size"
        inputMode="numeric"
        min={min}
        max={max}
        required
        value={amountText}
        onInput={(event) => setAmountText(event.currentTarget.value)}
        onFocus={(event) => event.currentTarget.select()}
      />
    </form>
  );
}

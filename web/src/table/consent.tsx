// The prompt for what the player must accept before being dealt in again.
import type { JSX } from "preact";
import { useAsyncTask } from "../components/form";
import { callWorker } from "../core/client";
import type { Consent, TableView } from "../core/types";

/** Whether the prompt is due. It never hides a turn, and a player who is leaving has answered it. */
export function needsConsent({ consent, ask: prompt, pending }: TableView): boolean {
  return consent !== null && !prompt && !pending.some(({ type }) => type === "leave");
}

interface Props {
  consent: Consent;
  message: string;
  onLeave(): void;
}

export function ConsentPrompt({ consent, message, onLeave }: Props): JSX.Element {
  const { isBusy, error, runTask } = useAsyncTask();
  const isTimeoutOnly = consent.stakes === null && consent.stack === null;
  return (
    <div class="consent stack" role="alert">
      <h2>{isTimeoutOnly ? "Keep playing?" : "Accept these changes?"}</h2>
      <p>{message}.</p>
      {error}
      <div class="pair">
        <button onClick={onLeave}>Leave</button>
        <button class="primary" disabled={isBusy} onClick={() => runTask(() => callWorker("acceptConsent", consent))}>
          Accept
        </button>
      </div>
    </div>
  );
}

// Replays one hand, a frame at a time.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Dialog } from "../components/dialog";
import { IconButton } from "../components/icon";
import { Warning } from "../components/layout";
import { Awards, LineText } from "../components/line-text";
import { callWorker } from "../core/client";
import type { Frame, HandSummary, Id } from "../core/types";
import { Felt } from "../table/felt";
import { useShortcuts } from "../table/shortcuts";
import { Checks } from "./checks";

interface Props {
  summary: HandSummary;
  you?: Id;
  warning: string | null;
  verifyUrl?: string;
  onClose(): void;
}

export function Replayer({ summary, you, warning, verifyUrl, onClose }: Props): JSX.Element {
  const [frames, setFrames] = useState<Frame[]>([]);
  const [frameIndex, setFrameIndex] = useState(0);
  useEffect(() => void callWorker("buildReplayFrames", summary.script).then(setFrames), [summary]);
  const lastIndex = frames.length - 1;
  const createSeekHandler = (target: number) => (): void => setFrameIndex(Math.max(0, Math.min(lastIndex, target)));
  useShortcuts(
    {
      arrowleft: createSeekHandler(frameIndex - 1),
      arrowright: createSeekHandler(frameIndex + 1),
      home: createSeekHandler(0),
      end: createSeekHandler(lastIndex),
    },
    ".replayer, .panel-history",
  );

  const { caption, play } = frames[frameIndex] ?? { caption: [], play: null };
  const seats = Array.from({ length: summary.seats }, (_, seat) => {
    const index = summary.players.findIndex((player) => player.seat === seat);
    const player = summary.players[index];
    return player ? { ...player, stack: play?.players[index]?.stack ?? 0 } : null;
  });
  return (
    <Dialog title={`Hand ${summary.number}`} class="replayer" onClose={onClose}>
      <Warning message={warning} />
      <Felt
        seats={seats}
        hand={play && { ...summary, play }}
        heroSeat={summary.players.find(({ id }) => id === you)?.seat ?? 0}
      />
      <div class="stepper" data-unguarded>
        <IconButton icon="first" label="First step" onClick={createSeekHandler(0)} />
        <IconButton icon="back" label="Step back" onClick={createSeekHandler(frameIndex - 1)} />
        <span class="muted">
          {frameIndex + 1} of {frames.length}
        </span>
        <IconButton icon="next" label="Step forward" onClick={createSeekHandler(frameIndex + 1)} />
        <IconButton icon="last" label="Last step" onClick={createSeekHandler(lastIndex)} />
      </div>
      <div class="caption" aria-live="polite">
        {frameIndex === lastIndex ? <Awards lines={summary.award_lines} /> : <LineText line={caption} />}
      </div>
      <details>
        <summary>What was checked</summary>
        <Checks counts={summary.check_counts} redealCount={summary.redeals} />
      </details>
      {verifyUrl && (
        <a class="link" href={verifyUrl} target="_blank" rel="noreferrer">
          Verify this hand
        </a>
      )}
    </Dialog>
  );
}

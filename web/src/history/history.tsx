// The chart, the list and the downloads of verified hands.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { formatChips } from "../components/format";
import { Icon } from "../components/icon";
import { LineText } from "../components/line-text";
import { NetAmount } from "../components/settlement";
import { Download } from "../components/sharing";
import type { HandSummary, Id } from "../core/types";
import { WinningsChart } from "./chart";
import { Replayer } from "./replayer";

const INITIAL_ROW_COUNT = 30;

interface Props {
  summaries: HandSummary[];
  you?: Id;
  /** The prefix of each download's file name. */
  filePrefix: string;
  warning: string | null;
  /** Returns the URL that verifies one `page` of the ledger, or all of it. */
  getVerifyUrl?(page?: number): string;
  /** Additional download buttons. */
  children?: ComponentChildren;
}

export function History({ summaries, you, filePrefix, warning, getVerifyUrl, children }: Props): JSX.Element {
  const [rowCount, setRowCount] = useState(INITIAL_ROW_COUNT);
  const [replayed, setReplayed] = useState<HandSummary>();
  const fileHeader = warning ? `# ${warning}\n\n` : "";
  const renderRow = (summary: HandSummary): JSX.Element => {
    const net = summary.nets[summary.players.findIndex(({ id }) => id === you)];
    const headline = summary.award_lines[0]?.filter(({ type }) => type !== "winning_cards") ?? [];
    return (
      <button key={summary.page} class="hand-row" onClick={() => setReplayed(summary)}>
        <Icon name="checked" />
        <span>
          <b>Hand {formatChips(summary.number)}</b>{" "}
          <span class="muted">
            <LineText line={headline} />
          </span>
        </span>
        {net !== undefined && <NetAmount amount={net} />}
        <Icon name="next" />
      </button>
    );
  };
  return (
    <>
      {summaries.length === 0 ? (
        <p class="muted">No finished hand has been checked here.</p>
      ) : (
        <WinningsChart summaries={summaries} />
      )}
      <div class="pair">
        {summaries.length > 0 && (
          <>
            <Download
              label="PHH"
              name={`${filePrefix}.phhs`}
              getContent={() => fileHeader + summaries.map(({ phh }) => phh).join("")}
            />
            <Download
              label="PokerStars"
              name={`${filePrefix}.txt`}
              getContent={() => fileHeader + summaries.map(({ pokerstars }) => pokerstars).join("")}
            />
          </>
        )}
        {children}
      </div>
      {getVerifyUrl && (
        <a class="link" href={getVerifyUrl()} target="_blank" rel="noreferrer">
          Verify the whole table
        </a>
      )}
      {summaries.length > 0 && <h3>Replay a hand</h3>}
      <div>{summaries.slice(-rowCount).reverse().map(renderRow)}</div>
      {summaries.length > rowCount && <button onClick={() => setRowCount(2 * rowCount)}>Earlier hands</button>}
      {replayed && (
        <Replayer
          summary={replayed}
          you={you}
          warning={warning}
          verifyUrl={getVerifyUrl?.(replayed.page)}
          onClose={() => setReplayed(undefined)}
        />
      )}
    </>
  );
}

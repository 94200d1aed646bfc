// The dialogs of a table. A new one needs a name in `Panel`, a row in `PANELS` and a button in the menu.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Dialog } from "../components/dialog";
import { Identity } from "../components/identity";
import { SettlementTable } from "../components/settlement";
import { Download } from "../components/sharing";
import { addWorkerListener, callWorker } from "../core/client";
import { baseUrl, buildVerifyUrl, fetchLedger } from "../core/host";
import type { HandSummary } from "../core/types";
import { Checks } from "../history/checks";
import { History } from "../history/history";
import { getReturnLabel } from "./action-bar";
import { Banners } from "./banners";
import { Cashiers } from "./cashiers";
import { Invite, useSharedLink } from "./invite";
import { Levels } from "./levels";
import { Menu } from "./menu";
import { Owner } from "./owner";
import type { Panel, PanelProps } from "./panel-props";
import { Sit, TopUp } from "./sit";
import { Wallet } from "./wallet";

const PANELS: Record<Panel, [title: string, Body: (props: PanelProps) => JSX.Element]> = {
  menu: ["Menu", Menu],
  sit: ["Take a seat", Sit],
  top_up: ["Buy chips", TopUp],
  invite: ["Invite friends", Invite],
  checks: ["What your browser checked", HandChecks],
  history: ["History", OwnHistory],
  settlement: [
    "Settle up",
    ({ view }) => (
      <SettlementTable
        hasEscrow={Boolean(view.terms.cashiers?.escrow)}
        settlement={view.sheet}
        getCsv={() => callWorker("formatSettlementCsv")}
      />
    ),
  ],
  levels: ["Levels and prizes", Levels],
  owner: ["Owner's controls", Owner],
  identity: ["Your identity", Identity],
  cashiers: ["Cashiers", Cashiers],
  wallet: ["Wallet", Wallet],
};

export function Panels({ panel, ...props }: PanelProps & { panel: Panel }): JSX.Element {
  const [title, Body] = PANELS[panel];
  const { view, setPanel } = props;
  const returnLabel = getReturnLabel(view);
  return (
    <Dialog key={panel} title={title} class={`panel-${panel}`} onClose={() => setPanel(undefined)}>
      {returnLabel && (
        <button class="primary" onClick={() => setPanel(undefined)}>
          {returnLabel}
        </button>
      )}
      <Banners view={view} />
      <Body {...props} />
    </Dialog>
  );
}

/** Returns the summaries of the hands that this browser has verified at the table, oldest first. */
function useHandSummaries(): HandSummary[] {
  const [summaries, setSummaries] = useState<HandSummary[]>([]);
  useEffect(() => {
    const mergeSummaries = (added: HandSummary[]): void =>
      setSummaries((current) =>
        [...new Map([...current, ...added].map((summary) => [summary.page, summary])).values()].sort(
          (a, b) => a.page - b.page,
        ),
      );
    void callWorker("readHandSummaries").then(mergeSummaries);
    return addWorkerListener((event) => event.type === "hand" && mergeSummaries([event.summary]));
  }, []);
  return summaries;
}

function HandChecks({ view }: PanelProps): JSX.Element {
  const { hand } = view;
  const summary = useHandSummaries().find(({ page }) => page === hand?.page);
  return (
    <>
      <h3>
        Hand {hand?.number}
        {!summary && ", so far"}
      </h3>
      <Checks counts={summary?.check_counts ?? view.check_counts} redealCount={hand?.redeals ?? 0} />
      <p class="muted">
        This mark comes from your own browser, which shows nothing that it has not checked and stops if a check fails.
        No check can stop players from telling each other their cards.
      </p>
    </>
  );
}

function OwnHistory({ link, view }: PanelProps): JSX.Element {
  const sharedLink = useSharedLink(link);
  const filePrefix = `cutcard-${link.table.slice(0, 8)}`;
  const getVerifyUrl = (page?: number): string =>
    sharedLink && link.host === baseUrl
      ? buildVerifyUrl(sharedLink.host, sharedLink, page)
      : buildVerifyUrl(baseUrl, link, page);
  return (
    <History
      summaries={useHandSummaries()}
      you={view.you}
      filePrefix={filePrefix}
      warning={view.warning}
      getVerifyUrl={getVerifyUrl}
    >
      <Download
        label="Your ledger"
        name={`${filePrefix}-own.ledger`}
        getContent={() => callWorker("exportOwnLedger")}
      />
      <Download label="Whole ledger" name={`${filePrefix}.ledger`} getContent={() => fetchLedger(link)} />
    </History>
  );
}

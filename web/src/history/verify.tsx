// Audits a ledger in this browser: a file from the user, which needs no host, or a download from a table.
import type { JSX, TargetedEvent } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useAsyncTask } from "../components/form";
import { capitalize, formatCount } from "../components/format";
import { Icon } from "../components/icon";
import { Layout, Warning } from "../components/layout";
import { SettlementTable } from "../components/settlement";
import { addWorkerListener, callWorker } from "../core/client";
import { fetchLedger } from "../core/host";
import type { AuditedLedger, Link } from "../core/messages";
import { History } from "./history";

const VERDICTS = {
  valid: ["Valid", "Every signature, card, bet and payout in this ledger holds."],
  incomplete: ["Incomplete", "Nothing is provably wrong, but something that is needed is missing."],
  invalid: ["Invalid", "Something in this ledger is provably wrong."],
};

export function Verify({ link, page }: { link: Link | null; page: string | null }): JSX.Element {
  const [fraction, setFraction] = useState(0);
  const [result, setResult] = useState<AuditedLedger>();
  const { isBusy, error, runTask } = useAsyncTask();
  const startAudit = (task: () => Promise<AuditedLedger>): void => {
    setFraction(0);
    setResult(undefined);
    runTask(() => task().then(setResult));
  };
  const auditFile = (file?: File): void => file && startAudit(() => callWorker("auditLedger", file));
  useEffect(() => {
    document.title = "Verify a ledger · Cutcard";
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      auditFile(event.dataTransfer?.files[0]);
    });
    if (link) startAudit(() => auditDownload(link, page));
    return addWorkerListener((event) => event.type === "progress" && setFraction(event.fraction));
  }, []);

  const handleFileChange = ({ currentTarget }: TargetedEvent<HTMLInputElement>): void => {
    auditFile(currentTarget.files?.[0]);
    currentTarget.value = "";
  };
  return (
    <Layout title="Verify a ledger">
      {isBusy && <progress value={fraction} aria-label="Checking the ledger" />}
      {error}
      {result && <Verdict result={result} />}
      <label class="drop">
        <b>Drop a ledger file here, or choose one</b>
        <span class="muted">It is checked in this browser, and goes nowhere.</span>
        <input type="file" class="visually-hidden" disabled={isBusy} onChange={handleFileChange} />
      </label>
    </Layout>
  );
}

async function auditDownload(link: Link, page: string | null): Promise<AuditedLedger> {
  return callWorker("auditLedger", await fetchLedger(link, page), { table: link.table, page: page || null });
}

function Verdict({ result }: { result: AuditedLedger }): JSX.Element {
  const { report, findings, host, warning, settlement, settlement_csv, summaries } = result;
  const [title, explanation] = VERDICTS[report.verdict];
  const handRange =
    report.hands > 1
      ? `, from hand ${report.first_hand} to hand ${report.last_hand}`
      : report.hands === 1
        ? `: hand ${report.last_hand}`
        : "";
  return (
    <>
      <div class={`verdict stack ${report.verdict}`} role="alert">
        <h2>
          <Icon name={report.verdict === "valid" ? "checked" : "warning"} /> {title}
        </h2>
        <p>{explanation}</p>
        {findings.map((finding) => (
          <p key={finding}>
            <b>{capitalize(finding)}</b>
          </p>
        ))}
        <p class="muted">
          {formatCount(report.hands, "hand")} passed{handRange}. Later hands may exist.
        </p>
        {report.unchecked.map((gap) => (
          <p key={gap} class="muted">
            Not checked: {gap}.
          </p>
        ))}
      </div>
      <Warning message={warning} />
      {report.table && (
        <p class="muted">
          Table <code>{report.table}</code>
          <br />
          Host <code>{host}</code>
        </p>
      )}
      {summaries.length > 0 && (
        <History summaries={summaries} filePrefix={`cutcard-${report.table?.slice(0, 8)}`} warning={warning} />
      )}
      {settlement && report.verdict === "valid" && (
        <details>
          <summary>Settle up</summary>
          <div class="stack">
            <SettlementTable settlement={settlement} getCsv={() => settlement_csv ?? ""} />
          </div>
        </details>
      )}
    </>
  );
}

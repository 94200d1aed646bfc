// A player's account in the table's escrow: whom they trust, deposits, withdrawals and the exit.
import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { AmountField, useAsyncTask } from "../components/form";
import { capitalize, formatChips, formatCount } from "../components/format";
import { callWorker } from "../core/client";
import { baseUrl } from "../core/host";
import { getErrorMessage } from "../core/messages";
import type { EscrowOperation, TableView } from "../core/types";
import type { AccountStatement, EscrowClient } from "../wallet/main";
import type { PanelProps } from "./panel-props";

const POLL_INTERVAL = 3_000;

/** A tab that has stopped playing can still withdraw, but cannot submit a request or open a panel. */
type Props = Pick<PanelProps, "view"> & Partial<Pick<PanelProps, "submitRequest" | "setPanel">>;

async function loadEscrowClient(table: string): Promise<EscrowClient> {
  const [script, signedConfig] = await Promise.all([
    import(`${baseUrl}/wallet.js`) as Promise<typeof import("../wallet/main")>,
    callWorker("encodeTableConfig"),
  ]);
  return script.EscrowClient.create({
    table,
    signedConfig,
    fetchAccountData: () => callWorker("fetchAccountData"),
    checkDeposit: () => callWorker("checkDeposit"),
    storePayout: (address) => callWorker("storePayout", address),
  });
}

/** Polls the account, and reads it at once when `revision` changes. Returns the statement or an error message. */
function useStatement(escrow: EscrowClient, view: TableView, revision: number): AccountStatement | string | undefined {
  const [result, setResult] = useState<AccountStatement | string>();
  useEffect(() => {
    let isMounted = true;
    let timer = 0;
    const readStatement = async (): Promise<AccountStatement | undefined> => {
      if (!(await escrow.isConnected())) return undefined;
      const statement = await escrow.fetchStatement();
      // The deposit may have been made from another device.
      if (statement.deposited > 0 && statement.payout !== view.account.payout)
        await callWorker("storePayout", statement.payout);
      return statement;
    };
    const pollStatement = async (): Promise<void> => {
      const result = await readStatement().catch(getErrorMessage);
      if (!isMounted) return;
      setResult(result);
      timer = setTimeout(pollStatement, POLL_INTERVAL);
    };
    void pollStatement();
    return () => {
      isMounted = false;
      clearTimeout(timer);
    };
  }, [revision, view.account.drawn, view.account.payout]);
  return result;
}

export function Wallet(props: Props): JSX.Element {
  const [escrow, setEscrow] = useState<EscrowClient>();
  const { error, runTask } = useAsyncTask();
  useEffect(() => runTask(() => loadEscrowClient(props.view.table).then(setEscrow)), []);
  return escrow ? <Account {...props} escrow={escrow} /> : (error ?? <p class="muted">Loading…</p>);
}

function Account({ escrow, view, submitRequest, setPanel }: Props & { escrow: EscrowClient }): JSX.Element {
  const [revision, setRevision] = useState(0);
  const [status, setStatus] = useState("");
  const [successMessage, setSuccessMessage] = useState("");
  const { isBusy, error, runTask } = useAsyncTask();
  const result = useStatement(escrow, view, revision);
  const abortController = useMemo(() => new AbortController(), []);
  useEffect(() => () => abortController.abort(), []);

  const runWithStatus = (message: string, task: () => Promise<void>): void =>
    runTask(() => {
      setStatus(message);
      setSuccessMessage("");
      return task().finally(() => setRevision((before) => before + 1));
    });
  const executeOperation = (operation: EscrowOperation): void =>
    runWithStatus("Checking the contract", async () => {
      await escrow.executeOperation(operation, setStatus, abortController.signal);
      setSuccessMessage(
        typeof operation === "object"
          ? `You have deposited ${formatCount(operation.deposit, "chip")}.`
          : "It is on the chain.",
      );
    });
  const renderButton = (label: string, onClick: () => void, className = ""): JSX.Element => (
    <button class={className} disabled={isBusy} onClick={onClick}>
      {label}
    </button>
  );
  const progress = isBusy && <output class="warning">{status}…</output>;

  if (typeof result !== "object") {
    const chainId = view.terms.cashiers?.escrow?.chain_id ?? 0;
    const readError = result && (
      <p class="error" role="alert">
        {capitalize(result)}
      </p>
    );
    return (
      <>
        <p>This table plays for money. Deposits and withdrawals go through your wallet.</p>
        {renderButton(
          "Connect your wallet",
          () => runWithStatus("Waiting for your wallet", () => escrow.connectWallet(chainId)),
          "primary",
        )}
        {progress || readError || error}
        {view.deposit_error && <p class="warning">No deposit can be made: {view.deposit_error}.</p>}
        <Trust escrow={escrow} isExpanded />
      </>
    );
  }

  const { payout, deposited, ripening: unconfirmed, unplayed, due } = result;
  const seat = view.seats[view.your_seat ?? -1];
  const depositError = result.unplayable ?? view.deposit_error;
  const canSpend = unplayed > 0 && view.pending.length === 0 && !view.closed;
  const requestRefund = (): void => {
    submitRequest?.({ type: "payout", address: payout });
    submitRequest?.({ type: "refund", chips: unplayed });
  };
  const balances = Object.entries({
    Deposited: deposited,
    "Waiting for more blocks": unconfirmed,
    "Ready to play": unplayed,
    "At the table": seat?.stack ?? 0,
    "Ready to withdraw": due,
    Withdrawn: result.withdrawn,
  });
  return (
    <>
      <Trust escrow={escrow} isExpanded={deposited === 0} />
      <p class="up">The chain, the contract's code and its terms match the table's settings.</p>
      {result.exiting && <p class="warning">{result.stage}</p>}
      <ul class="rows balances">
        {balances
          .filter(([, amount]) => amount > 0)
          .map(([label, amount]) => (
            <li key={label}>
              {label} <b>{formatChips(amount)}</b>
            </li>
          ))}
      </ul>
      {due > 0 && renderButton(`Withdraw ${formatChips(due)}`, () => executeOperation("withdraw"), "primary")}
      {canSpend && setPanel && (
        <div class="pair">
          {!view.level &&
            renderButton(seat ? "Buy chips" : "Take a seat", () => setPanel(seat ? "top_up" : "sit"), "call")}
          {renderButton(`Refund ${formatChips(unplayed)}`, requestRefund)}
        </div>
      )}
      {depositError ? (
        <p class="warning">No deposit can be made: {depositError}.</p>
      ) : result.pendingDeposit !== undefined ? (
        <output class="pending">Your deposit of {formatCount(result.pendingDeposit, "chip")} is pending</output>
      ) : (
        setPanel && (
          <Deposit
            escrow={escrow}
            view={view}
            isBusy={isBusy}
            isFirstDeposit={deposited === 0}
            executeOperation={executeOperation}
          />
        )
      )}
      {progress || error || (successMessage && <output class="up">{successMessage}</output>)}
      <p class="muted">
        Payouts go to <code>{payout}</code>. Only this browser's identity can play or cash out your chips, so keep a
        copy of it.
      </p>
      {setPanel && (
        <button class="link" onClick={() => setPanel("identity")}>
          Your identity
        </button>
      )}
      {deposited > 0 && (
        <details open={result.exiting}>
          <summary>If the cashiers are gone</summary>
          <div class="stack">
            <p class="muted">
              {result.stage} An exit pays everyone as of the last checkpoint on the chain, so bring the newest first.
            </p>
            {result.can_bring && renderButton("Bring the newest checkpoint", () => executeOperation("bring"))}
            {result.can_exit && renderButton("Start an exit", () => executeOperation("exit"))}
          </div>
        </details>
      )}
    </>
  );
}

function Trust({ escrow, isExpanded }: { escrow: EscrowClient; isExpanded: boolean }): JSX.Element {
  const rows = useMemo(() => escrow.getTrustRows(), []);
  return (
    <details class="trust" open={isExpanded}>
      <summary>Whom you trust with your money</summary>
      <div class="stack">
        {rows.map((row, index) =>
          row.type === "cashier" ? (
            <code key={index}>
              {[row.short_id, row.address, row.url].join("\n")}
              {row.role && ` (the table's ${row.role})`}
            </code>
          ) : (
            <p key={index}>{row.text}</p>
          ),
        )}
      </div>
    </details>
  );
}

interface DepositProps {
  escrow: EscrowClient;
  view: TableView;
  isBusy: boolean;
  isFirstDeposit: boolean;
  executeOperation(operation: EscrowOperation): void;
}

function Deposit({
  escrow,
  view: { terms: settings },
  isBusy,
  isFirstDeposit,
  executeOperation,
}: DepositProps): JSX.Element {
  const [text, setText] = useState(String(settings.tournament?.buy_in ?? settings.stack));
  const amount = Number(text);
  const handleSubmit = (event: Event): void => {
    event.preventDefault();
    executeOperation({ deposit: amount });
  };
  return (
    <>
      <form class="inline" onSubmit={handleSubmit}>
        <AmountField
          label="Chips to deposit"
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          min={1}
          max={Number.MAX_SAFE_INTEGER}
          required
        />
        <button class={isFirstDeposit ? "primary" : ""} disabled={isBusy}>
          Deposit
        </button>
      </form>
      {Number.isSafeInteger(amount) && amount > 0 && (
        <p class="muted">
          For {formatCount(amount, "chip")} you pay {escrow.config.formatPrice(amount)}, and gas.
        </p>
      )}
    </>
  );
}

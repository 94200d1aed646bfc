// Relays between the Rust escrow client and an EIP-1193 wallet. Only a table with an escrow loads this script.
import init, { type AccountQuery, TableConfig } from "wallet-glue";
import type { AccountData } from "../core/messages";
import type { EscrowOperation, EscrowStep, RpcRequest, Statement, TrustRow } from "../core/types";
import { fetchWasmModule } from "../core/wasm";

declare global {
  interface Window {
    ethereum?: { request(request: { method: string; params: unknown[] }): Promise<unknown> };
  }
}

export interface AccountStatement extends Statement {
  /** The chips of a deposit that is not in a block yet. */
  pendingDeposit?: number;
}

/** The data and the worker calls that the escrow client needs from the seat. */
export interface SeatHandle {
  table: string;
  signedConfig: Uint8Array;
  fetchAccountData(): Promise<AccountData>;
  checkDeposit(): Promise<void>;
  storePayout(address: string): Promise<void>;
}

/** EIP-1193's error code for a request that the user has rejected. */
const USER_REJECTED_CODE = 4001;
const RECEIPT_POLL_INTERVAL = 1_000;

let moduleLoaded: Promise<unknown> | undefined;

/** The chips of a deposit that the wallet is asking its user to confirm. The prompt outlives the panel. */
let unconfirmedChips: number | undefined;

async function callWallet(method: string, ...params: unknown[]): Promise<unknown> {
  if (!window.ethereum) throw new Error("this browser has no wallet: add one, or use `cutcard escrow` in a terminal");
  try {
    return await window.ethereum.request({ method, params });
  } catch (error) {
    // Wallets throw plain objects as well as errors.
    const { code, message } = Object(error);
    throw new Error(
      code === USER_REJECTED_CODE ? "you declined in your wallet" : `the wallet says: ${message ?? error}`,
    );
  }
}

export class EscrowClient {
  private constructor(
    private readonly seat: SeatHandle,
    readonly config: TableConfig,
  ) {}

  static async create(seat: SeatHandle): Promise<EscrowClient> {
    moduleLoaded ??= init({ module_or_path: fetchWasmModule("wallet.wasm.gzip") });
    await moduleLoaded.catch((error: unknown) => {
      // The next call downloads the module again.
      moduleLoaded = undefined;
      throw error;
    });
    return new EscrowClient(seat, new TableConfig(seat.signedConfig));
  }

  /** Returns what a player must be shown before a deposit. */
  getTrustRows(): TrustRow[] {
    return JSON.parse(this.config.buildTrustRows());
  }

  /** Whether the wallet already exposes an account to this origin. It does not prompt the user. */
  async isConnected(): Promise<boolean> {
    const accounts = await callWallet("eth_accounts").catch(() => []);
    return Array.isArray(accounts) && accounts.length > 0;
  }

  async connectWallet(chainId: number): Promise<void> {
    await callWallet("eth_requestAccounts");
    if (Number(await callWallet("eth_chainId")) === chainId) return;
    // If the wallet does not switch, the next account query reports the wrong chain.
    await callWallet("wallet_switchEthereumChain", { chainId: `0x${chainId.toString(16)}` }).catch(() => {});
  }

  /** Verifies the contract and reads the account, then parses the JSON that `getResult` returns. */
  private async queryAccount<Result>(getResult: (query: AccountQuery) => string): Promise<Result> {
    const { id, payout, drawn, certificates, cashierResponses } = await this.seat.fetchAccountData();
    const query = this.config.startAccountQuery(id, payout, drawn);
    try {
      certificates.forEach((certificate) => query.addCertificate(certificate));
      cashierResponses.forEach((responses, index) => responses && query.addCashierResponses(index, ...responses));
      for (let request = query.pollRequest(); request; request = query.pollRequest()) {
        const { method, params, optional }: RpcRequest = JSON.parse(request);
        const response = callWallet(method, ...(params as unknown[]));
        query.handleResponse(JSON.stringify((await (optional ? response.catch(() => null) : response)) ?? null));
      }
      return JSON.parse(getResult(query));
    } finally {
      query.free();
    }
  }

  async fetchStatement(): Promise<AccountStatement> {
    // In this order, a deposit that is mined between the two reads is counted twice instead of not at all.
    const pendingDeposit = await this.getPendingDeposit().catch(() => undefined);
    return { ...(await this.queryAccount<Statement>((query) => query.buildStatement())), pendingDeposit };
  }

  /** Returns the chips of a deposit that has been requested and is not in a block yet, if there is one. */
  async getPendingDeposit(): Promise<number | undefined> {
    const stored = localStorage.getItem(this.getDepositKey());
    if (unconfirmedChips !== undefined || !stored) return unconfirmedChips;
    const { hash, chips } = JSON.parse(stored);
    // A node forgets a transaction that its sender has replaced or cancelled.
    const transaction = (await callWallet("eth_getTransactionByHash", hash)) as { blockNumber: string | null } | null;
    if (transaction?.blockNumber) localStorage.removeItem(this.getDepositKey());
    return transaction && !transaction.blockNumber ? chips : undefined;
  }

  private getDepositKey(): string {
    return `cutcard/deposit/${this.seat.table}`;
  }

  /** Asks the wallet to send the transaction of `step`, and returns its hash. */
  private async submitStep(operation: EscrowOperation, step: EscrowStep): Promise<unknown> {
    if (typeof operation !== "object" || step.kind !== "deposit")
      return callWallet("eth_sendTransaction", step.transaction);
    unconfirmedChips = operation.deposit;
    try {
      const hash = await callWallet("eth_sendTransaction", step.transaction);
      localStorage.setItem(this.getDepositKey(), JSON.stringify({ hash, chips: operation.deposit }));
      return hash;
    } finally {
      unconfirmedChips = undefined;
    }
  }

  private async prepareDeposit({ payout }: EscrowStep): Promise<void> {
    const pendingChips = await this.getPendingDeposit();
    if (pendingChips !== undefined)
      throw new Error(`your deposit of ${pendingChips} chips is still pending: wait for it before you deposit more`);
    await this.seat.checkDeposit();
    await this.seat.storePayout(payout);
  }

  /** Sends each transaction of `operation` after a fresh account query, until it completes or `signal` aborts. */
  async executeOperation(
    operation: EscrowOperation,
    onStatus: (status: string) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const planStep = (): Promise<EscrowStep> => this.queryAccount((query) => query.planStep(JSON.stringify(operation)));
    let step = await planStep();
    while (!signal.aborted) {
      const { kind, words: description } = step;
      if (typeof operation === "object") await this.prepareDeposit(step);
      if (signal.aborted) return;
      onStatus(`Confirm in your wallet: ${description}`);
      const mined = this.submitStep(operation, step).then((hash) => {
        onStatus(`Waiting for the chain: ${description}`);
        return waitForReceipt(hash, signal);
      });
      if (step.last) return mined;
      await mined.catch(() => {});
      step = await planStep();
      // A failure matters only if the step is still required. A cashier may have completed it first.
      if (step.kind === kind) await mined;
    }
  }
}

interface Receipt {
  status: string;
  blockNumber: string;
}

async function waitForReceipt(hash: unknown, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    // The transaction has been sent, so a failed poll must not be reported as a reason to send it again.
    const receipt = (await callWallet("eth_getTransactionReceipt", hash).catch(() => null)) as Receipt | null;
    // On Base a receipt precedes its block, and a read before that block would show the old state.
    if (receipt && Number(await callWallet("eth_blockNumber").catch(() => -1)) >= Number(receipt.blockNumber)) {
      if (Number(receipt.status) === 1) return;
      throw new Error(`the chain has refused the transaction ${hash}`);
    }
    await new Promise((resolve) => setTimeout(resolve, RECEIPT_POLL_INTERVAL));
  }
}

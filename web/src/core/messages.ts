// The messages between the main thread and the worker.
import type {
  AccountView,
  AuditResult,
  Catalog,
  Consent,
  Decision,
  Form,
  Frame,
  HandSummary,
  Id,
  Listing,
  ReplayData,
  Request,
  SeatEvent,
} from "./types";

/** A parsed table link: the host's base URL and the table's id. */
export interface Link {
  host: string;
  table: string;
}

/** The options of `cutcard table new`. The core supplies the default of each one that is absent. */
export type TableOptions = Partial<Form>;

/** What was requested from a host, against which the core checks the download. */
export interface LedgerRequest {
  table: string;
  page: string | null;
}

export type Bytes = Uint8Array<ArrayBuffer>;

export type CashierResponses = [info: Bytes, certificate: Bytes];

/** The inputs of an escrow account query that come from the seat and the cashiers. */
export interface AccountData extends AccountView {
  certificates: Bytes[];
  /** By cashier index, with `null` for a cashier that did not respond. */
  cashierResponses: (CashierResponses | null)[];
}

export interface AuditedLedger extends AuditResult {
  summaries: HandSummary[];
}

/** The functions that the main thread can call in the worker. */
export interface WorkerApi {
  getCatalog(): Catalog;
  getId(): Promise<Id>;
  exportIdentity(): Promise<string>;
  importIdentity(secret: string): Promise<Id>;
  buildCreateTableRequest(host: Id, options: TableOptions): Promise<{ table: string; body: string }>;
  buildAddBotsRequest(table: string, botCount: number): Promise<string>;
  verifyListings(directoryResponse: string): Listing[];
  buildReplayFrames(replayData: ReplayData): Frame[];
  auditLedger(ledger: Blob, request?: LedgerRequest): AuditedLedger;

  /** Takes over this browser's seat at a table from any other tab. The calls below require it. */
  joinTable(link: Link): Promise<void>;
  submitDecision(turn: string, decision: Decision): void;
  submitRequest(request: Request): void;
  /** Accepts the value that was displayed. It fails if the required consent has changed since. */
  acceptConsent(displayed: Consent): void;
  sendChat(text: string): void;
  /** Replaces every connection, since a socket can die without closing while the device sleeps. */
  reconnect(): void;
  readHandSummaries(): Promise<HandSummary[]>;
  exportOwnLedger(): Promise<Blob>;
  formatSettlementCsv(): string;
  encodeTableConfig(): Uint8Array;
  fetchAccountData(): Promise<AccountData>;
  /** Rejects unless the host responds now and a deposit could be played. */
  checkDeposit(): Promise<void>;
  /** Stores the address to which the escrow pays. The seat signs it with its seat request. */
  storePayout(address: string): Promise<void>;
}

/** Proof that the host signed something invalid. `cutcard verify` checks the two ledgers. */
export interface MisbehaviorEvidence {
  message: string;
  localLedger: Blob;
  hostLedger: Blob;
}

export type WorkerEvent =
  | SeatEvent
  | { type: "hand"; summary: HandSummary }
  // The main thread parses the `TableView`, which saves a structured clone of it.
  | { type: "view"; json: string }
  | { type: "misbehavior"; evidence: MisbehaviorEvidence }
  | { type: "progress"; fraction: number };

export interface WorkerCall {
  id: number;
  name: keyof WorkerApi;
  args: unknown[];
}

export type WorkerMessage = { id: number; value: unknown } | { id: number; error: string } | { events: WorkerEvent[] };

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

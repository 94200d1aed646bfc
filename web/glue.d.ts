/* tslint:disable */
/* eslint-disable */

/**
 * One identity at one table.
 */
export class Seat {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Accepts the `displayed` consent. It fails if the required consent has changed since.
     */
    acceptConsent(displayed: string): void;
    /**
     * Returns the player's `AccountView`.
     */
    buildAccountView(): string;
    /**
     * Returns the `TableView` at `now`, once the host has sent the table.
     */
    buildTableView(now: number): string | undefined;
    /**
     * Fails if a deposit could not be played now.
     */
    checkDeposit(): void;
    /**
     * Passes every output that is due at `now` to `sink`.
     */
    drainOutputs(now: number, sink: any): void;
    /**
     * Encodes the certificate in the open page, if it has one, for the wallet module.
     */
    encodeCertificate(): Uint8Array;
    /**
     * Encodes the signed table configuration, for the wallet module.
     */
    encodeTableConfig(): Uint8Array;
    /**
     * Returns the settlement as CSV, once the host has sent the table.
     */
    formatSettlementCsv(): string | undefined;
    /**
     * Returns the URLs of the outside cashiers by index, or none until the table is known.
     */
    getCashierUrls(): string[];
    /**
     * Returns the time at which to call `drainOutputs` again if no input arrives first.
     */
    getNextWakeup(): number | undefined;
    /**
     * Records that the connection to the cashier at `cashier_index` has closed.
     */
    handleCashierDisconnect(cashier_index: number): void;
    /**
     * Processes an encoded `message` from the cashier at `cashier_index`.
     */
    handleCashierMessage(cashier_index: number, message: Uint8Array | number[], now: number): void;
    /**
     * Records that the connection to the host has closed.
     */
    handleHostDisconnect(): void;
    /**
     * Processes an encoded `message` from the host.
     */
    handleHostMessage(message: Uint8Array | number[], now: number): void;
    /**
     * Loads stored name pins, oldest first, and skips any that is unreadable.
     */
    loadNamePins(pins: string[]): void;
    /**
     * Restores a seat from `records`. It forfeits a stored hand that is too old at `wall_clock`.
     */
    constructor(secret: string, table: string, records: SeatRecords, now: number, wall_clock: number);
    /**
     * Gives the seat the monotonic and the wall-clock time. Call it about once a second.
     */
    recordWallClock(now: number, wall_clock: number): void;
    /**
     * Signs and queues a chat message. It fails if `text` is not valid chat text.
     */
    sendChat(text: string): void;
    /**
     * Sets the `address` to which the escrow pays this player.
     */
    setPayout(address: string): void;
    /**
     * Responds to the turn with id `turn`. It fails if that turn is over or `decision` is illegal.
     */
    submitDecision(turn: string, decision: string): void;
    /**
     * Queues `request` for the host. It fails if that repeats a pending purchase or refund.
     */
    submitRequest(request: string): void;
    /**
     * Returns the name pins created since the last call, each as JSON.
     */
    takeNewNamePins(): string[];
}

/**
 * The stored records of a seat, oldest first.
 */
export class SeatRecords {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Encodes the bytes before (`end_index` 0) or after (1) the stored pages in the player's own
     * ledger. `first_page` is the number of the first stored page, if there is one.
     */
    encodeLedgerEnd(end_index: number, first_page?: number | null): Uint8Array;
    /**
     * Creates an empty list.
     */
    constructor();
    /**
     * Appends `record`.
     */
    push(record: Uint8Array | number[]): void;
}

/**
 * Audits the ledger that `io` supplies, and returns the `AuditResult`. For a download, `table`
 * and `page` are what was requested, and the ledger must match them.
 */
export function auditLedger(io: any, table?: string | null, page?: string | null): string;

/**
 * Signs the owner's request for `bot_count` house bots at `table`.
 */
export function buildAddBotsRequest(secret: string, table: string, bot_count: number): string;

/**
 * Signs a request to `host` for a table with `options`. Returns the table's id and the request.
 */
export function buildCreateTableRequest(secret: string, host: string, options: string): string[];

/**
 * Returns each `Frame` of the hand in `replay_data`.
 */
export function buildReplayFrames(replay_data: string): string;

/**
 * Returns the public key of the exported `secret`.
 */
export function deriveId(secret: string): string;

/**
 * Generates an identity, and returns its exported secret.
 */
export function generateSecret(): string;

/**
 * Returns the `Catalog`.
 */
export function getCatalog(): string;

/**
 * Returns the `HandDetails` for a summary that release 0.1.0 stored. `page_frame` is the hand's
 * stored page, which the seat verified before storing it. Without it, no checks are counted.
 */
export function rebuildHandDetails(replay_data: string, page_frame?: Uint8Array | number[] | null): string;

/**
 * Returns a `Listing` for each advertisement in a directory's `response` that is valid at `now`.
 */
export function verifyListings(response: string, now: number): string;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_seat_free: (a: number, b: number) => void;
    readonly __wbg_seatrecords_free: (a: number, b: number) => void;
    readonly auditLedger: (a: any, b: number, c: number, d: number, e: number) => [number, number, number, number];
    readonly buildAddBotsRequest: (a: number, b: number, c: number, d: number, e: number) => [number, number, number, number];
    readonly buildCreateTableRequest: (a: number, b: number, c: number, d: number, e: number, f: number) => [number, number, number, number];
    readonly buildReplayFrames: (a: number, b: number) => [number, number, number, number];
    readonly deriveId: (a: number, b: number) => [number, number, number, number];
    readonly generateSecret: () => [number, number];
    readonly getCatalog: () => [number, number, number, number];
    readonly rebuildHandDetails: (a: number, b: number, c: number, d: number) => [number, number, number, number];
    readonly seat_acceptConsent: (a: number, b: number, c: number) => [number, number];
    readonly seat_buildAccountView: (a: number) => [number, number, number, number];
    readonly seat_buildTableView: (a: number, b: number) => [number, number, number, number];
    readonly seat_checkDeposit: (a: number) => [number, number];
    readonly seat_drainOutputs: (a: number, b: number, c: any) => [number, number];
    readonly seat_encodeCertificate: (a: number) => [number, number];
    readonly seat_encodeTableConfig: (a: number) => [number, number, number, number];
    readonly seat_formatSettlementCsv: (a: number) => [number, number];
    readonly seat_getCashierUrls: (a: number) => [number, number];
    readonly seat_getNextWakeup: (a: number) => [number, number];
    readonly seat_handleCashierDisconnect: (a: number, b: number) => void;
    readonly seat_handleCashierMessage: (a: number, b: number, c: number, d: number, e: number) => void;
    readonly seat_handleHostDisconnect: (a: number) => void;
    readonly seat_handleHostMessage: (a: number, b: number, c: number, d: number) => void;
    readonly seat_loadNamePins: (a: number, b: number, c: number) => void;
    readonly seat_new: (a: number, b: number, c: number, d: number, e: number, f: number, g: number) => [number, number, number];
    readonly seat_recordWallClock: (a: number, b: number, c: number) => void;
    readonly seat_sendChat: (a: number, b: number, c: number) => [number, number];
    readonly seat_setPayout: (a: number, b: number, c: number) => [number, number];
    readonly seat_submitDecision: (a: number, b: number, c: number, d: number, e: number) => [number, number];
    readonly seat_submitRequest: (a: number, b: number, c: number) => [number, number];
    readonly seat_takeNewNamePins: (a: number) => [number, number, number, number];
    readonly seatrecords_encodeLedgerEnd: (a: number, b: number, c: number, d: number) => [number, number, number, number];
    readonly seatrecords_new: () => number;
    readonly seatrecords_push: (a: number, b: number, c: number) => void;
    readonly verifyListings: (a: number, b: number, c: number) => [number, number, number, number];
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __wbindgen_exn_store: (a: number) => void;
    readonly __externref_table_alloc: () => number;
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __externref_drop_slice: (a: number, b: number) => void;
    readonly __wbindgen_start: () => void;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

/**
 * Instantiates the given `module`, which can either be bytes or
 * a precompiled `WebAssembly.Module`.
 *
 * @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
 *
 * @returns {InitOutput}
 */
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

/**
 * If `module_or_path` is {RequestInfo} or {URL}, makes a request and
 * for everything else, calls `WebAssembly.instantiate` directly.
 *
 * @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
 *
 * @returns {Promise<InitOutput>}
 */
export default function __wbg_init (module_or_path: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;

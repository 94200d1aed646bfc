/* tslint:disable */
/* eslint-disable */

/**
 * The bindings of [`Survey`]: one read of an account, for which the caller does the I/O.
 */
export class AccountQuery {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Adds the unverified HTTP responses of the cashier at `cashier_index`.
     */
    addCashierResponses(cashier_index: number, info: Uint8Array | number[], certificate: Uint8Array | number[]): void;
    /**
     * Adds an encoded `certificate` from the player's own storage.
     */
    addCertificate(certificate: Uint8Array | number[]): void;
    /**
     * Returns the account's `Statement`.
     */
    buildStatement(): string;
    /**
     * Records the wallet's `response` to the last request.
     */
    handleResponse(response: string): void;
    /**
     * Returns the next transaction that `operation`, an `EscrowOperation`, requires.
     */
    planStep(operation: string): string;
    /**
     * Returns the next `RpcRequest` for the wallet, or `None` once the query is complete.
     */
    pollRequest(): string | undefined;
}

/**
 * The verified configuration of a table that uses Cutcard's escrow.
 */
export class TableConfig {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Returns each `TrustRow` that a player must be shown before a deposit.
     */
    buildTrustRows(): string;
    /**
     * Formats the price of `chips` in the table's asset.
     */
    formatPrice(chips: number): string;
    /**
     * Decodes and verifies `signed_config`. It fails unless that names Cutcard's escrow contract.
     */
    constructor(signed_config: Uint8Array | number[]);
    /**
     * Starts a query of the account of `id`, of which the table has drawn `drawn` chips.
     */
    startAccountQuery(id: string, payout: string | null | undefined, drawn: number): AccountQuery;
}

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_accountquery_free: (a: number, b: number) => void;
    readonly __wbg_tableconfig_free: (a: number, b: number) => void;
    readonly accountquery_addCashierResponses: (a: number, b: number, c: number, d: number, e: number, f: number) => void;
    readonly accountquery_addCertificate: (a: number, b: number, c: number) => void;
    readonly accountquery_buildStatement: (a: number) => [number, number, number, number];
    readonly accountquery_handleResponse: (a: number, b: number, c: number) => [number, number];
    readonly accountquery_planStep: (a: number, b: number, c: number) => [number, number, number, number];
    readonly accountquery_pollRequest: (a: number) => [number, number, number, number];
    readonly tableconfig_buildTrustRows: (a: number) => [number, number, number, number];
    readonly tableconfig_formatPrice: (a: number, b: number) => [number, number, number, number];
    readonly tableconfig_new: (a: number, b: number) => [number, number, number];
    readonly tableconfig_startAccountQuery: (a: number, b: number, c: number, d: number, e: number, f: number) => [number, number, number];
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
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

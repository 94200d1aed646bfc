// The browser's IndexedDB database: its identity, its name pins, and each seat's records, pages and hand summaries.
import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB, type StoreNames } from "idb";
import type { Bytes } from "../core/messages";
import type { HandSummary } from "../core/types";
import { buildFallbackSummary, isCurrentSummary, type LegacyHandSummary, migrateSummary } from "./migration";

/** `${table}/${id}`, and an index or a page number. */
type NumberedKey = [seatKey: string, number: number];

/** Existing databases fix these names and keys. */
interface Schema extends DBSchema {
  /** The secret and the name pins. */
  identity: { key: string; value: string | string[] };
  /** A seat's batches of records under numbered keys. String keys hold its lock, payout address and certificate. */
  notes: { key: string | NumberedKey; value: Bytes[] | number | string | Bytes };
  /** The frame of each closed page. */
  pages: { key: NumberedKey; value: Bytes };
  /** The JSON of each hand's summary, by page number. */
  recaps: { key: NumberedKey; value: string };
}

type StoreName = StoreNames<Schema>;

const STORE_NAMES: StoreName[] = ["identity", "notes", "pages", "recaps"];
const SECRET_KEY = "secret";

/** The pins share the identity's object store, so the database keeps its version and older tabs block no upgrade. */
const NAME_PINS_KEY = "name_pins";

export type StoreChange =
  | { type: "append_record"; bytes: Bytes }
  | { type: "clear_records" }
  | { type: "certificate"; bytes: Bytes }
  | { type: "page"; page: number; bytes: Bytes }
  | { type: "hand_summary"; page: number; json: string };

let database: Promise<IDBPDatabase<Schema>> | undefined;

function openDatabase(): Promise<IDBPDatabase<Schema>> {
  return (database ??= openDB<Schema>("cutcard", 1, {
    upgrade: (created) => STORE_NAMES.forEach((name) => created.createObjectStore(name)),
  }));
}

/** Runs `body` in one transaction, and resolves once that is on disk. */
async function runTransaction<Mode extends IDBTransactionMode, Result>(
  mode: Mode,
  storeNames: StoreName[],
  body: (transaction: IDBPTransaction<Schema, StoreName[], Mode>) => Promise<Result>,
): Promise<Result> {
  const transaction = (await openDatabase()).transaction(storeNames, mode, { durability: "strict" });
  const [result] = await Promise.all([body(transaction), transaction.done]);
  return result;
}

/** Returns this browser's secret. On first use, it stores the result of `generateSecret`. */
export function readOrCreateSecret(generateSecret: () => string): Promise<string> {
  return runTransaction("readwrite", ["identity"], async (transaction) => {
    const identity = transaction.objectStore("identity");
    const stored = (await identity.get(SECRET_KEY)) as string | undefined;
    const secret = stored ?? generateSecret();
    if (!stored) await identity.put(secret, SECRET_KEY);
    return secret;
  });
}

export async function writeSecret(secret: string): Promise<void> {
  await runTransaction("readwrite", ["identity"], (transaction) =>
    transaction.objectStore("identity").put(secret, SECRET_KEY),
  );
}

/** Returns the name pins of all tables, oldest first, each as the core's JSON. */
export async function readNamePins(): Promise<string[]> {
  return ((await (await openDatabase()).get("identity", NAME_PINS_KEY)) ?? []) as string[];
}

export function appendNamePins(pins: string[]): Promise<void> {
  return runTransaction("readwrite", ["identity"], async (transaction) => {
    const identity = transaction.objectStore("identity");
    const stored = ((await identity.get(NAME_PINS_KEY)) ?? []) as string[];
    await identity.put([...stored, ...pins], NAME_PINS_KEY);
  });
}

/** Another tab has claimed the seat's store. */
export class TakenOverError extends Error {}

/** Returns the range of all numbered keys under `seatKey`. */
function getKeyRange(seatKey: string): IDBKeyRange {
  return IDBKeyRange.bound([seatKey, 0], [seatKey, Infinity]);
}

/**
 * One identity's store for one table. A claim increments a stored fencing token, and each write checks that token in
 * its own transaction. Since nothing is sent before it is written, an older tab can send nothing new. Web Locks are no
 * alternative, because browsers disable them on plain HTTP.
 */
export class SeatStore {
  private constructor(
    private readonly seatKey: string,
    private readonly fencingToken: number,
    /** The records of one write are stored as one batch. */
    private nextBatchIndex: number,
  ) {}

  static claimSeat(table: string, id: string): Promise<{ store: SeatStore; records: Bytes[] }> {
    const seatKey = `${table}/${id}`;
    return runTransaction("readwrite", ["notes"], async (transaction) => {
      const recordStore = transaction.objectStore("notes");
      const fencingToken = (((await recordStore.get(seatKey)) ?? 0) as number) + 1;
      await recordStore.put(fencingToken, seatKey);
      const batches = (await recordStore.getAll(getKeyRange(seatKey))) as Bytes[][];
      return { store: new SeatStore(seatKey, fencingToken, batches.length), records: batches.flat() };
    });
  }

  /** Writes `changes` atomically. Even with no changes, it throws `TakenOverError` if another tab has the seat. */
  writeChanges(changes: StoreChange[]): Promise<void> {
    const { seatKey } = this;
    const isAppendOnly = changes.every(({ type }) => type === "append_record");
    return runTransaction("readwrite", isAppendOnly ? ["notes"] : ["notes", "pages", "recaps"], async (transaction) => {
      const recordStore = transaction.objectStore("notes");
      if ((await recordStore.get(seatKey)) !== this.fencingToken) throw new TakenOverError();
      const writes: Promise<unknown>[] = [];
      let batch: Bytes[] = [];
      for (const change of changes) {
        switch (change.type) {
          case "append_record":
            batch.push(change.bytes);
            break;
          case "clear_records":
            writes.push(recordStore.delete(getKeyRange(seatKey)));
            batch = [];
            this.nextBatchIndex = 0;
            break;
          case "certificate":
            writes.push(recordStore.put(change.bytes, `${seatKey}/certificate`));
            break;
          case "page":
            writes.push(transaction.objectStore("pages").put(change.bytes, [seatKey, change.page]));
            break;
          case "hand_summary":
            writes.push(transaction.objectStore("recaps").put(change.json, [seatKey, change.page]));
        }
      }
      if (batch.length > 0) writes.push(recordStore.put(batch, [seatKey, this.nextBatchIndex++]));
      await Promise.all(writes);
    });
  }

  async writePayout(address: string): Promise<void> {
    await runTransaction("readwrite", ["notes"], (transaction) =>
      transaction.objectStore("notes").put(address, `${this.seatKey}/payout`),
    );
  }

  /** Returns the address to which the escrow pays, if the player has chosen one. */
  async readPayout(): Promise<string | undefined> {
    return (await (await openDatabase()).get("notes", `${this.seatKey}/payout`)) as string | undefined;
  }

  /** Returns the newest certificate in a closed page, at a table with an escrow. */
  async readCertificate(): Promise<Bytes | undefined> {
    return (await (await openDatabase()).get("notes", `${this.seatKey}/certificate`)) as Bytes | undefined;
  }

  /** Returns the summaries in page order, and migrates those that release 0.1.0 stored. */
  async readHandSummaries(): Promise<HandSummary[]> {
    const connection = await openDatabase();
    const summaries: HandSummary[] = [];
    for (const json of await connection.getAll("recaps", getKeyRange(this.seatKey))) {
      const stored: HandSummary | LegacyHandSummary = JSON.parse(json);
      if (isCurrentSummary(stored)) {
        summaries.push(stored);
        continue;
      }
      const key: NumberedKey = [this.seatKey, stored.page];
      const migrated = migrateSummary(stored, await connection.get("pages", key));
      // The record keeps its old fields, so 0.1.0 can still read it. If this write fails, the next read migrates again.
      if (migrated) await connection.put("recaps", JSON.stringify(migrated), key).catch(() => {});
      summaries.push(migrated ?? buildFallbackSummary(stored));
    }
    return summaries;
  }

  /** Reads the records and the closed pages in one transaction, so that they form one ledger. */
  readSnapshot(): Promise<{ records: Bytes[]; pages: Bytes[]; firstPage?: number }> {
    const range = getKeyRange(this.seatKey);
    return runTransaction("readonly", ["notes", "pages"], async (transaction) => {
      const pageStore = transaction.objectStore("pages");
      const firstKey = await pageStore.getKey(range);
      const batches = (await transaction.objectStore("notes").getAll(range)) as Bytes[][];
      return { records: batches.flat(), pages: await pageStore.getAll(range), firstPage: firstKey?.[1] };
    });
  }
}

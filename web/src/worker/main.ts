// The worker's entry point: it loads the core, and serves the main thread's calls.
import init, * as core from "glue";
import {
  getErrorMessage,
  type WorkerApi,
  type WorkerCall,
  type WorkerEvent,
  type WorkerMessage,
} from "../core/messages";
import { fetchWasmModule } from "../core/wasm";
import { auditLedger } from "./audit";
import { Session } from "./session";
import { readOrCreateSecret, writeSecret } from "./store";

const coreLoaded = init({ module_or_path: fetchWasmModule("core.wasm.gzip") });
const sendMessage = (message: WorkerMessage): void => postMessage(message);
const emitEvents = (events: WorkerEvent[]): void => sendMessage({ events });
const readSecret = (): Promise<string> => readOrCreateSecret(core.generateSecret);
let session: Session | undefined;

function getSession(): Session {
  if (!session) throw new Error("no table is open");
  return session;
}

const api: WorkerApi = {
  getCatalog: () => JSON.parse(core.getCatalog()),
  getId: async () => core.deriveId(await readSecret()),
  exportIdentity: readSecret,
  async importIdentity(secret) {
    // This rejects an invalid secret before it replaces the stored one.
    const id = core.deriveId(secret);
    await writeSecret(secret.trim());
    return id;
  },
  async buildCreateTableRequest(host, options) {
    const [table = "", body = ""] = core.buildCreateTableRequest(await readSecret(), host, JSON.stringify(options));
    return { table, body };
  },
  buildAddBotsRequest: async (table, botCount) => core.buildAddBotsRequest(await readSecret(), table, botCount),
  verifyListings: (response) => JSON.parse(core.verifyListings(response, Date.now())),
  buildReplayFrames: (replayData) => JSON.parse(core.buildReplayFrames(JSON.stringify(replayData))),
  auditLedger: (ledger, request) =>
    auditLedger(ledger, request, (fraction) => emitEvents([{ type: "progress", fraction }])),
  async joinTable(link) {
    session = await Session.joinTable(link, await readSecret(), emitEvents);
  },
  submitDecision: (turn, decision) =>
    getSession().updateSeat((seat) => seat.submitDecision(turn, JSON.stringify(decision))),
  submitRequest: (request) =>
    getSession().updateSeat((seat) => seat.submitRequest(JSON.stringify(request)), { flushNow: true }),
  acceptConsent: (displayed) =>
    getSession().updateSeat((seat) => seat.acceptConsent(JSON.stringify(displayed)), { flushNow: true }),
  sendChat: (text) => getSession().updateSeat((seat) => seat.sendChat(text)),
  reconnect: () => session?.reconnectAll(),
  readHandSummaries: () => getSession().store.readHandSummaries(),
  exportOwnLedger: () => getSession().exportOwnLedger(),
  formatSettlementCsv: () => getSession().seat.formatSettlementCsv() ?? "",
  encodeTableConfig: () => getSession().seat.encodeTableConfig(),
  fetchAccountData: () => getSession().fetchAccountData(),
  checkDeposit: () => getSession().checkDeposit(),
  storePayout: (address) => getSession().storePayout(address),
};

onmessage = async ({ data: { id, name, args } }: MessageEvent<WorkerCall>) => {
  try {
    await coreLoaded;
    sendMessage({ id, value: await (api[name] as (...args: unknown[]) => unknown)(...args) });
  } catch (error) {
    sendMessage({ id, error: getErrorMessage(error) });
  }
};

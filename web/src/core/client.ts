// The main thread's handle to the worker, which runs the core and holds all secrets.
import { currentLink } from "./link";
import type { WorkerApi, WorkerCall, WorkerEvent, WorkerMessage } from "./messages";

// Given `table`, a host serves the worker with a content security policy that allows that table's cashiers.
const scriptPath = currentLink ? `worker.js?table=${currentLink.table}` : "worker.js";
const worker = new Worker(new URL(scriptPath, import.meta.url), { type: "module" });
const pendingCalls = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
const listeners = new Set<(event: WorkerEvent) => void>();
let lastCallId = 0;

function dispatchWorkerEvent(event: WorkerEvent): void {
  listeners.forEach((listener) => listener(event));
}

worker.onmessage = ({ data }: MessageEvent<WorkerMessage>) => {
  if ("events" in data) return data.events.forEach(dispatchWorkerEvent);
  if ("error" in data) pendingCalls.get(data.id)?.reject(new Error(data.error));
  else pendingCalls.get(data.id)?.resolve(data.value as never);
  pendingCalls.delete(data.id);
};

worker.onerror = () => {
  const reason = "the game's background script has failed";
  pendingCalls.forEach(({ reject }) => reject(new Error(reason)));
  dispatchWorkerEvent({ type: "dismissed", reason });
};

export function callWorker<Name extends keyof WorkerApi>(
  name: Name,
  ...args: Parameters<WorkerApi[Name]>
): Promise<Awaited<ReturnType<WorkerApi[Name]>>> {
  return new Promise((resolve, reject) => {
    const id = ++lastCallId;
    pendingCalls.set(id, { resolve, reject });
    worker.postMessage({ id, name, args } satisfies WorkerCall);
  });
}

/** Calls `listener` with each event of the worker. Returns a function that removes it. */
export function addWorkerListener(listener: (event: WorkerEvent) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

// The HTTP routes of an outside cashier.
import type { Bytes, CashierResponses } from "../core/messages";
import { RESPONSE_TIMEOUT } from "./socket";

/** In bytes. A checkpoint of 256 players with 16 signatures takes under half of this. */
const MAX_RESPONSE_SIZE = 64 << 10;

/** Appends `path` to `cashierUrl`, dropping its query and credentials. */
export function buildCashierUrl(cashierUrl: string, path: string): string {
  const { origin, pathname } = new URL(cashierUrl);
  return origin + pathname.replace(/\/+$/, "") + path;
}

async function fetchBytes(url: string): Promise<Bytes> {
  const { status, ok, body } = await fetch(url, { cache: "no-store", signal: AbortSignal.timeout(RESPONSE_TIMEOUT) });
  if (!ok || !body) throw new Error(`${url} returned status ${status}`);
  let size = 0;
  const sizeLimit = new TransformStream<Bytes, Bytes>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_RESPONSE_SIZE) controller.error(`response exceeds ${MAX_RESPONSE_SIZE} bytes`);
      else controller.enqueue(chunk);
    },
  });
  return new Uint8Array(await new Response(body.pipeThrough(sizeLimit)).arrayBuffer());
}

/** Fetches a cashier's identity and its newest checkpoint of `table`, both unverified. Returns `null` on failure. */
export async function fetchCashierResponses(cashierUrl: string, table: string): Promise<CashierResponses | null> {
  const fetchPath = (path: string): Promise<Bytes> => fetchBytes(buildCashierUrl(cashierUrl, path));
  try {
    return await Promise.all([fetchPath("/api/cashier"), fetchPath(`/t/${table}/checkpoint`)]);
  } catch {
    return null;
  }
}

// Feeds a ledger file to the audit in chunks, so that the file need not fit in memory.
import * as core from "glue";
import type { AuditedLedger, LedgerRequest } from "../core/messages";
import type { HandSummary } from "../core/types";

export function auditLedger(
  ledger: Blob,
  request: LedgerRequest | undefined,
  onProgress: (fraction: number) => void,
): AuditedLedger {
  const reader = new FileReaderSync();
  const summaries: HandSummary[] = [];
  let offset = 0;
  const io = {
    readInto(buffer: Uint8Array): number {
      onProgress(offset / Math.max(ledger.size, 1));
      const chunk = new Uint8Array(reader.readAsArrayBuffer(ledger.slice(offset, offset + buffer.length)));
      buffer.set(chunk);
      offset += chunk.length;
      return chunk.length;
    },
    addHandSummary: (json: string) => summaries.push(JSON.parse(json)),
  };
  return { ...JSON.parse(core.auditLedger(io, request?.table, request?.page)), summaries };
}

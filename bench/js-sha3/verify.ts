// Verifies fast.poker hands by the documented procedure: payload hash, chain link and a Merkle proof for each card.
//
//     node verify.ts TRANSACTIONS PROOFS [PASSES]
//
// Prints the hands that fail. With PASSES, it also prints the median CPU time of a pass over decoded bytes.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import bs58 from "bs58";
import sha3 from "js-sha3";

interface Opening {
  position: number;
  card: number;
  proof: Buffer[];
}

const NOOP = "noopb9bkMVfRPU8AsbpTUg8AQkHtKwMYZiFUjNRtMmV";

const sha256 = (...parts: Buffer[]): Buffer =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest();
const keccak = (...parts: Buffer[]): Buffer => Buffer.from(sha3.keccak_256.arrayBuffer(Buffer.concat(parts)));
const readLines = (path: string) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function verifyOpening({ position, card, proof }: Opening, salt: Buffer, root: Buffer): boolean {
  const leaf = keccak(salt, Buffer.from([position, card]));
  const computedRoot = proof.reduce(
    (hash, sibling, level) => ((position >> level) & 1 ? keccak(sibling, hash) : keccak(hash, sibling)),
    leaf,
  );
  return computedRoot.equals(root);
}

function findFailedHands(chunks: Buffer[], proofs: Map<number, Opening[]>): number[] {
  const hands = new Map<number, Buffer[]>();
  for (const chunk of chunks) {
    const hand = Number(chunk.readBigUInt64LE(37));
    const parts = hands.get(hand) ?? [];
    parts[chunk.readUInt16LE(45)] = chunk;
    hands.set(hand, parts);
  }
  const failed = [];
  let head: Buffer = Buffer.alloc(32);
  for (const [hand, parts] of hands) {
    const payload = Buffer.concat(parts.map((chunk) => chunk.subarray(81)));
    let offset = 0;
    while (offset < payload.length && payload[offset] !== 6) offset += payload[offset] === 10 ? 128 : 96;
    const [root, salt, rolling] = [51, 83, 115].map((field) => payload.subarray(offset + field, offset + field + 32));
    const isValid =
      sha256(payload).equals(parts[0].subarray(49, 81)) &&
      sha256(head, payload.subarray(offset + 1, offset + 9), root).equals(rolling) &&
      (proofs.get(hand) ?? []).every((opening) => verifyOpening(opening, salt, root));
    if (!isValid) failed.push(hand);
    head = rolling;
  }
  return failed;
}

const [transactionFile, proofFile, passes = "0"] = process.argv.slice(2);
const chunks: Buffer[] = [];
for (const { meta, transaction } of readLines(transactionFile)) {
  const keys = [...transaction.message.accountKeys, ...meta.loadedAddresses.writable, ...meta.loadedAddresses.readonly];
  for (const group of meta.err ? [] : meta.innerInstructions) {
    for (const call of group.instructions) {
      if (keys[call.programIdIndex] === NOOP) chunks.push(Buffer.from(bs58.decode(call.data)));
    }
  }
}
const proofs = new Map<number, Opening[]>();
for (const { hand, openings } of readLines(proofFile)) {
  for (const opening of openings) opening.proof = opening.proof.map((hex: string) => Buffer.from(hex, "hex"));
  proofs.set(hand, openings);
}

const failed = findFailedHands(chunks, proofs);
const times = Array.from({ length: Number(passes) }, () => {
  const start = process.cpuUsage();
  findFailedHands(chunks, proofs);
  const { user, system } = process.cpuUsage(start);
  return user + system;
}).sort((a, b) => a - b);
console.log(JSON.stringify({ failed, microseconds: times[times.length >> 1] }));

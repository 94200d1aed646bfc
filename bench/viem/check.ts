// Checks hold'em referee deals with viem, as an auditor's script would. Reads one record a line from standard input,
// and prints each one's outcome and the median CPU time of a pass over them all.
import { text } from "node:stream/consumers";
import { type Hex, bytesToHex, concatBytes, hexToBytes, keccak256, numberToBytes, stringToBytes } from "viem";

interface Hand {
  contract: Hex;
  match_id: string;
  round: number;
  players: { address: Hex; commit: Hex; salt: Hex }[];
  receipt: Hex;
  claimed: { seed: Hex; hands: (number[] | null)[]; board: number[] };
}

const [COMMIT, SEED, SHUFFLE, BLIND, CARD, RECEIPT] = [
  "FALKEN_POKER_V5_ENTROPY",
  "FALKEN_POKER_V5",
  "DUAL_ENTROPY_1_SHUFFLE",
  "DUAL_ENTROPY_1_BLIND",
  "DUAL_ENTROPY_1_CARD",
  "DUAL_ENTROPY_1_RECEIPT",
].map((domain) => stringToBytes(domain));

const hash = (...parts: Uint8Array[]): Uint8Array => keccak256(concatBytes(parts), "bytes");

function shuffleDeck(seed: Uint8Array): number[] {
  const deck = Array.from({ length: 52 }, (_, card) => card);
  for (let m = 52, block = 0; m > 1; block++) {
    for (const byte of hash(SHUFFLE, seed, numberToBytes(block, { size: 4 }))) {
      if (m === 1 || byte >= 256 - (256 % m)) continue;
      [deck[m - 1], deck[byte % m]] = [deck[byte % m], deck[m - 1]];
      m--;
    }
  }
  return deck;
}

function checkHand({ contract, match_id, round, players, receipt, claimed }: Hand): boolean {
  const numbers = concatBytes([BigInt(match_id), round].map((number) => numberToBytes(number, { size: 32 })));
  const addresses = players.map((player) => hexToBytes(player.address));
  const commits = players.map((player, seat) => hash(COMMIT, numbers, addresses[seat], hexToBytes(player.salt)));
  if (commits.some((commit, seat) => bytesToHex(commit) !== players[seat].commit)) return false;

  const salts = players.map((player) => player.salt).sort();
  const seed = hash(SEED, hexToBytes(contract), numbers, ...salts.map((salt) => hexToBytes(salt)));
  if (bytesToHex(seed) !== claimed.seed) return false;

  const deck = shuffleDeck(seed);
  const leaves = deck.map((card, position) =>
    hash(CARD, Uint8Array.of(position, card), hash(BLIND, seed, Uint8Array.of(position))),
  );
  const game = Uint8Array.of(1, players.length);
  if (bytesToHex(hash(RECEIPT, hexToBytes(contract), numbers, game, ...addresses, ...leaves)) !== receipt) return false;

  const matchesDeck = (cards: number[] | null, from: number): boolean =>
    (cards ?? []).every((card, slot) => card === deck[from + slot]);
  return (
    claimed.hands.every((cards, seat) => matchesDeck(cards, 2 * seat)) && matchesDeck(claimed.board, 2 * players.length)
  );
}

const lines = (await text(process.stdin)).trim().split("\n");
const checkAllHands = () => lines.map((line) => checkHand(JSON.parse(line)));
// The first pass also warms the JIT up.
const valid = checkAllHands();
const times = Array.from({ length: 5 }, () => {
  const start = process.cpuUsage();
  checkAllHands();
  const { user, system } = process.cpuUsage(start);
  return user + system;
});
console.log(JSON.stringify({ valid, microseconds: times.sort((a, b) => a - b)[2] }));

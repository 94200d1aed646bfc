// A table with an escrow: anvil, the contract, three real cashiers, and a mock wallet for a browser profile.
import assert from "node:assert/strict";
import { createCipheriv, pbkdf2Sync, randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { BrowserContext } from "playwright-core";
import type { TestEnvironment, TestProcess } from "./environment.ts";

export const CHIP_SIZE = 10n ** 15n;
export const CONFIRMATION_DEPTH = 3;
const PASSWORD = "open sesame";

const getRepositoryPath = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const encodeWord = (value: bigint | number | string): string => BigInt(value).toString(16).padStart(64, "0");

/** Returns the path of the platform package's binary, because stopping npm's wrapper would leave the chain running. */
function findAnvil(): string {
  const packages = getRepositoryPath("contracts/node_modules/@foundry-rs");
  assert.ok(existsSync(packages), "anvil is not installed: run `cargo xtask contracts`");
  return readdirSync(packages)
    .map((name) => join(packages, name, "bin/anvil"))
    .find(existsSync)!;
}

type WalletMethods = Record<string, (...params: unknown[]) => unknown>;

export class EscrowFixture {
  environment: TestEnvironment;
  url = "";
  keys: string[] = [];
  account = "";
  contract = "";
  token = "";
  link = "";
  cashiers: { process: TestProcess; url: string }[] = [];
  /** The hashes of the transactions that the wallet has sent. */
  sent: string[] = [];
  overrides: WalletMethods = {};

  constructor(environment: TestEnvironment) {
    this.environment = environment;
  }

  static async open(environment: TestEnvironment, { inToken = false } = {}): Promise<EscrowFixture> {
    const escrow = new EscrowFixture(environment);
    const chain = environment.spawnProcess(findAnvil(), ["--host", "127.0.0.1", "--port", "0", "--color", "never"]);
    escrow.url = `http://${await chain.waitForOutput(/Listening on (\S+)\n/)}`;
    escrow.keys = [...chain.text.matchAll(/\) 0x(\w{64})/g)].map(([, key]) => key);
    escrow.account = (await escrow.callRpc("eth_accounts"))[9];
    escrow.contract = await escrow.runCommand(["escrow", "deploy", ...(await escrow.createSignerArgs(0))]);
    if (inToken) await escrow.mintTokens(1000n * CHIP_SIZE);

    const host = await environment.startHost();
    for (const accountIndex of [1, 2, 3]) {
      const flags = [
        "--listen",
        "127.0.0.1:0",
        "--host",
        host.url,
        "--poll",
        "300",
        ...(await escrow.createSignerArgs(accountIndex)),
      ];
      const process = environment.spawnCutcard(["cashier", ...flags], `cashier${accountIndex}`);
      escrow.cashiers.push({ process, url: await process.waitForOutput(/serving at (\S+)\n/) });
    }
    const tableFlags =
      `--seats 2 --quorum 2 --chip-size ${CHIP_SIZE} --depth ${CONFIRMATION_DEPTH} --exit-timeout 3600 --exit-window 3600`.split(
        " ",
      );
    if (inToken) tableFlags.push("--token", escrow.token);
    escrow.link = await environment.createTable(
      ...tableFlags,
      ...escrow.cashiers.flatMap(({ url }) => ["--cashier", url]),
    );
    return escrow;
  }

  async callRpc(method: string, ...params: unknown[]) {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const reply = await fetch(this.url, { method: "POST", headers: { "content-type": "application/json" }, body });
    const { result, error } = await reply.json();
    if (error) throw new Error(error.message);
    return result;
  }

  async runCommand(args: string[], home?: string): Promise<string> {
    const { code, text, stderr } = await this.environment.runCommand(args, home);
    assert.equal(code, 0, stderr);
    return text;
  }

  /** Returns the flags with which a command signs as anvil's account `accountIndex`. The keystore has one KDF round. */
  async createSignerArgs(accountIndex: number): Promise<string[]> {
    const salt = randomBytes(16);
    const iv = randomBytes(16);
    const key = pbkdf2Sync(PASSWORD, salt, 1, 32, "sha256");
    const ciphertext = createCipheriv("aes-128-ctr", key.subarray(0, 16), iv).update(
      this.keys[accountIndex],
      "hex",
      "hex",
    );
    const crypto = {
      cipher: "aes-128-ctr",
      cipherparams: { iv: iv.toString("hex") },
      ciphertext,
      mac: await this.callRpc("web3_sha3", `0x${key.toString("hex", 16)}${ciphertext}`),
      kdf: "pbkdf2",
      kdfparams: { c: 1, prf: "hmac-sha256", salt: salt.toString("hex") },
    };
    const [keystore, password] = [`${accountIndex}.json`, "password"].map((name) =>
      join(this.environment.directory, name),
    );
    writeFileSync(keystore, JSON.stringify({ version: 3, crypto }));
    writeFileSync(password, PASSWORD);
    return ["--rpc", this.url, "--keystore", keystore, "--password-file", password];
  }

  async mintTokens(units: bigint): Promise<void> {
    const { creation } = JSON.parse(readFileSync(getRepositoryPath("crates/anvil/contracts/Token.json"), "utf8"));
    const send = (to: string | null, data: string) =>
      this.callRpc("eth_sendTransactionSync", { from: this.account, to, data });
    this.token = (await send(null, creation)).contractAddress;
    // mint(address,uint256)
    await send(this.token, `0x40c10f19${encodeWord(this.account)}${encodeWord(units)}`);
  }

  /** Returns the wallet account's balance of the table's asset, excluding what it has spent on gas. */
  async getBalance(): Promise<bigint> {
    if (this.token) {
      // balanceOf(address)
      return BigInt(
        await this.callRpc("eth_call", { to: this.token, data: `0x70a08231${encodeWord(this.account)}` }, "latest"),
      );
    }
    const receipts = await Promise.all(this.sent.map((hash) => this.callRpc("eth_getTransactionReceipt", hash)));
    const gas = receipts.reduce(
      (sum, receipt) => sum + BigInt(receipt.gasUsed) * BigInt(receipt.effectiveGasPrice),
      0n,
    );
    return BigInt(await this.callRpc("eth_getBalance", this.account, "latest")) + gas;
  }

  /** Mines the blocks that make every deposit so far playable. */
  async confirmDeposits(): Promise<void> {
    await this.callRpc("anvil_mine", CONFIRMATION_DEPTH);
  }

  async advanceTime(seconds: number): Promise<void> {
    await this.callRpc("evm_increaseTime", seconds);
    await this.callRpc("anvil_mine", 1);
  }

  /** Gives a browser profile an EIP-1193 provider. It forwards to anvil, except the methods in `this.overrides`. */
  async installWallet(profile: BrowserContext): Promise<void> {
    let connected = false;
    const accounts = () => (connected ? [this.account] : []);
    const walletMethods: WalletMethods = {
      eth_accounts: accounts,
      eth_requestAccounts: () => {
        connected = true;
        return accounts();
      },
      eth_sendTransaction: async (transaction) => {
        this.sent.push(await this.callRpc("eth_sendTransaction", transaction));
        return this.sent.at(-1);
      },
    };
    await profile.exposeFunction("callMockWallet", ({ method, params }: { method: string; params: unknown[] }) => {
      const handler = this.overrides[method] ?? walletMethods[method];
      return handler ? handler(...params) : this.callRpc(method, ...params);
    });
    await profile.addInitScript(() =>
      Object.assign(window, {
        ethereum: { request: (request: unknown) => Reflect.get(window, "callMockWallet")(request) },
      }),
    );
  }
}

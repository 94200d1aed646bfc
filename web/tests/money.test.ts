import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import {
  browserTest,
  clickButton,
  downloadFile,
  getButton,
  hasTurn,
  PHONE,
  playPassively,
  playUntil,
  readLog,
  selectMenuItem,
  sitDown,
  waitForLog,
  waitUntil,
} from "./environment.ts";
import { CHIP_SIZE, CONFIRMATION_DEPTH, encodeWord, EscrowFixture } from "./escrow-fixture.ts";
import { startProxy } from "./proxy.ts";

const waitForAlert = (page: Page, text: string) => page.getByRole("alert").filter({ hasText: text }).waitFor();
const waitForBalance = (page: Page, text: string) =>
  page.locator(".balances li", { hasText: new RegExp(`^${text}$`) }).waitFor();

async function submitDeposit(page: Page, chips: number): Promise<void> {
  await page.getByLabel("Chips to deposit").fill(`${chips}`);
  await clickButton(page, "Deposit");
}

browserTest("verifies a deposit, plays it through the cashiers and withdraws the exact amount", async (environment) => {
  const escrow = await EscrowFixture.open(environment);
  const before = await escrow.getBalance();
  const proxy = await startProxy(escrow.link);
  const ann = await environment.openPage(proxy.link, PHONE, (profile) => escrow.installWallet(profile));
  await ann.getByText("Any 2 of these 3 cashiers together can take all of the table's money").waitFor();

  const table = escrow.link.slice(-64);
  const fetchConnectSources = async (url: string) =>
    (await fetch(url)).headers.get("content-security-policy")?.split("connect-src ")[1];
  const routes = escrow.cashiers.map(
    ({ url }) => `${url.replace("http", "ws")}/t/${table}/socket ${url}/t/${table}/checkpoint ${url}/api/cashier`,
  );
  assert.equal(
    await fetchConnectSources(`${environment.host.url}/worker.js?table=${table}`),
    `'self' ${routes.join(" ")}`,
  );
  assert.equal(await fetchConnectSources(`${environment.host.url}/worker.js?table=${encodeWord(1)}`), "'self'");
  assert.equal(await fetchConnectSources(escrow.link), "'self'");

  escrow.overrides = { eth_chainId: () => "0x1" };
  await clickButton(ann, "Connect your wallet");
  await waitForAlert(ann, "The table is on chain 31337, and this is chain 1");
  escrow.overrides = {};

  // The code changes after the panel has checked it, and just as the button is pressed.
  const code = await escrow.callRpc("eth_getCode", escrow.contract, "latest");
  await getButton(ann, "Deposit").click({ trial: true });
  await ann.exposeFunction("swapCode", () => escrow.callRpc("anvil_setCode", escrow.contract, `${code}00`));
  await getButton(ann, "Deposit").evaluate((element: HTMLElement) =>
    Reflect.get(window, "swapCode")().then(() => element.click()),
  );
  await waitForAlert(ann, "escrow contract is not deployed on this chain");
  await getButton(ann, "Connect your wallet").click({ trial: true });
  await escrow.callRpc("anvil_setCode", escrow.contract, code);

  const asBob = ["--bot", "Bob", ...(await escrow.createSignerArgs(4))];
  await escrow.runCommand(["escrow", "deposit", escrow.link, "1000", "--yes", "--no-wait", ...asBob], "Bob");
  const { vault } = JSON.parse(await escrow.runCommand(["escrow", "status", escrow.link, "--json", ...asBob], "Bob"));
  // The vault's second word ends with its chip size.
  const slot = `0x${encodeWord(BigInt(await escrow.callRpc("web3_sha3", vault + encodeWord(0))) + 1n)}`;
  const storedWord = await escrow.callRpc("eth_getStorageAt", escrow.contract, slot, "latest");
  await escrow.callRpc("anvil_setStorageAt", escrow.contract, slot, `0x${encodeWord(BigInt(storedWord) + 1n)}`);
  await waitForAlert(ann, "other terms than the table's");
  assert.equal(await getButton(ann, "Deposit").count(), 0);
  await escrow.callRpc("anvil_setStorageAt", escrow.contract, slot, storedWord);

  await submitDeposit(ann, 100_000_000);
  await waitForAlert(ann, "The deposit costs 100000 of the chain's coin, and your wallet's account holds less");
  assert.deepEqual(escrow.sent, []);
  await submitDeposit(ann, 500);
  await waitForBalance(ann, "Waiting for more blocks 500");
  await escrow.callRpc("anvil_mine", CONFIRMATION_DEPTH);
  await waitForBalance(ann, "Ready to play 500");

  await ann.reload();
  await sitDown(ann, "Ann");
  await waitForLog(ann, /Ann takes seat/);
  await selectMenuItem(ann, "Cashiers");
  await waitUntil("three cashiers", async () => (await ann.getByText("Connected", { exact: true }).count()) === 3);
  await clickButton(ann, "Close");

  environment.startBot(escrow.link, "Bob", "--strategy", "call");
  await waitUntil("a turn", () => playPassively(ann, []).then(() => hasTurn(ann)));
  proxy.disconnect();
  await waitForAlert(ann, "Reconnecting");
  await playUntil([ann], "a showdown without the host", async () => /(wins|splits?) /.test(await readLog(ann)));
  assert.match(await readLog(ann), /Ann (checks|calls)/);
  assert.doesNotMatch(await readLog(ann), /tim(ed|es) out/);
  proxy.reconnect();
  await selectMenuItem(ann, "Cash out and leave");
  await playUntil([ann], "the cash-out", async () => /Ann leaves with/.test(await readLog(ann)));

  const settlement = JSON.parse(await escrow.runCommand(["table", "settle", escrow.link, "--json"]));
  const { net } = settlement.balances.find(({ name }: { name: string }) => name === "Ann");
  await selectMenuItem(ann, "Wallet");
  await clickButton(ann, "Refund 300");
  await getButton(ann, `Withdraw ${500 + net}`).waitFor();
  await clickButton(ann, `Withdraw ${500 + net}`);
  await waitForBalance(ann, `Withdrawn ${500 + net}`);
  assert.equal(await escrow.getBalance(), before + BigInt(net) * CHIP_SIZE);
  await escrow.runCommand(["verify", escrow.link]);
});

browserTest(
  "recovers tokens with a stored checkpoint and an exit after the host and cashiers stop",
  async (environment) => {
    const escrow = await EscrowFixture.open(environment, { inToken: true });
    const ann = await environment.openPage(await environment.startLocalClient(escrow.link), PHONE, (profile) =>
      escrow.installWallet(profile),
    );
    await clickButton(ann, "Connect your wallet");
    await submitDeposit(ann, 500);
    await waitForBalance(ann, "Deposited 500");
    assert.equal(await escrow.getBalance(), 500n * CHIP_SIZE);
    await escrow.callRpc("anvil_mine", CONFIRMATION_DEPTH);
    await ann.getByRole("dialog").getByText("Take a seat").click();
    await sitDown(ann, "Ann");
    await waitForLog(ann, /Ann takes seat/);

    // With no gas, the cashiers sign for the cash-out but cannot submit it.
    for (const cashier of (await escrow.callRpc("eth_accounts")).slice(1, 4))
      await escrow.callRpc("anvil_setBalance", cashier, "0x0");
    await ann.context().route("**/checkpoint", (route) => route.abort());
    await selectMenuItem(ann, "Cash out and leave");
    await waitForLog(ann, /Ann leaves with 200/);
    await selectMenuItem(ann, "Wallet");
    await waitForBalance(ann, "Ready to withdraw 200");
    await ann.getByText("0 cashiers confirm this table, and it needs 2").waitFor();
    await clickButton(ann, "Close");
    // A download flushes the pending writes.
    await selectMenuItem(ann, "History");
    await downloadFile(ann, "Your ledger");
    const servers = [environment.host, ...escrow.cashiers].map(({ process }) => process);
    servers.forEach((process) => process.kill("SIGKILL"));
    await Promise.all(servers.map((process) => process.exited));

    await ann.reload();
    await clickButton(ann, "Take a seat");

    await clickButton(ann, "Withdraw 200");
    await waitForBalance(ann, "Withdrawn 200");
    await escrow.advanceTime(3601);
    await ann.getByText("If the cashiers are gone", { exact: true }).click();
    await clickButton(ann, "Start an exit");
    await ann.locator(".warning", { hasText: /^An exit is under way/ }).waitFor();
    await escrow.advanceTime(3601);
    await clickButton(ann, "Withdraw 300");
    await waitForBalance(ann, "Withdrawn 500");
    assert.equal(await escrow.getBalance(), 1000n * CHIP_SIZE);
  },
);

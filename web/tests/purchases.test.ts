// A purchase or a deposit is visible while it is pending, is made once, and is refused if it cannot be played.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import {
  browserTest,
  clickButton,
  getButton,
  PHONE,
  readLog,
  selectMenuItem,
  startHeadsUp,
  type TestEnvironment,
  waitForLog,
} from "./environment.ts";
import { EscrowFixture } from "./escrow-fixture.ts";
import { startProxy } from "./proxy.ts";

async function openWallet(environment: TestEnvironment, escrow: EscrowFixture, link = escrow.link): Promise<Page> {
  const page = await environment.openPage(link, PHONE, (profile) => escrow.installWallet(profile));
  await clickButton(page, "Connect your wallet");
  await getButton(page, "Deposit").waitFor();
  return page;
}

browserTest("a purchase during a hand is shown, and cannot be repeated", async (environment) => {
  const { ann } = await startHeadsUp(environment);
  await selectMenuItem(ann, "Buy chips");
  await ann.getByLabel("Chips", { exact: true }).fill("50");
  await clickButton(ann, "Buy");
  await ann.getByRole("main").getByText("Buying 50 chips").waitFor();

  await ann.reload();
  await selectMenuItem(ann, "Buy chips");
  await ann.getByText("You can buy more once this purchase has been added").waitFor();
  assert.equal(await getButton(ann, "Buy").count(), 0);
  await clickButton(ann, "Close");

  await clickButton(ann, "Fold");
  await waitForLog(ann, /Ann buys 50/);
  await ann.getByText("Buying 50 chips").waitFor({ state: "detached" });
  assert.equal((await readLog(ann)).match(/Ann buys/g)?.length, 1);
});

browserTest("no deposit is sent while the host is down", async (environment) => {
  const escrow = await EscrowFixture.open(environment);
  const proxy = await startProxy(escrow.link);
  const ann = await openWallet(environment, escrow, proxy.link);

  // The table's socket stays open, so the page still shows the form.
  proxy.stall();
  await clickButton(ann, "Deposit");
  await ann.getByText("The host does not respond, so no deposit was sent").waitFor();
  assert.deepEqual(escrow.sent, []);

  proxy.disconnect();
  await ann.getByText("No deposit can be made: the host is not connected").waitFor();
  assert.equal(await getButton(ann, "Deposit").count(), 0);

  proxy.reconnect();
  await clickButton(ann, "Deposit");
  await ann.getByText("You have deposited 200 chips").waitFor();
});

browserTest("no deposit is offered at a full table", async (environment) => {
  const escrow = await EscrowFixture.open(environment);
  const ann = await openWallet(environment, escrow);
  await escrow.runCommand(["table", "pause", escrow.link]);
  for (const [index, name] of ["Bob", "Eve"].entries()) {
    const createSignerArgs = await escrow.createSignerArgs(4 + index);
    await escrow.runCommand(
      ["escrow", "deposit", escrow.link, "200", "--yes", "--no-wait", "--bot", name, ...createSignerArgs],
      name,
    );
  }
  await escrow.confirmDeposits();
  for (const name of ["Bob", "Eve"]) environment.startBot(escrow.link, name);
  await ann.getByText("No deposit can be made: all 2 seats are taken").waitFor();
  assert.equal(await getButton(ann, "Deposit").count(), 0);
});

browserTest("an unmined deposit is shown after a reload, and cannot be repeated", async (environment) => {
  const escrow = await EscrowFixture.open(environment);
  const ann = await openWallet(environment, escrow);
  await clickButton(ann, "Deposit");
  await ann.getByText("You have deposited 200 chips").waitFor();

  await escrow.callRpc("evm_setAutomine", false);
  await clickButton(ann, "Deposit");
  await ann.getByText("Waiting for the chain: depositing").waitFor();
  await ann.reload();
  await ann.getByRole("dialog").getByRole("button", { name: "Wallet" }).click();
  await ann.getByText("Your deposit of 200 chips is pending").waitFor();
  assert.equal(await getButton(ann, "Deposit").count(), 0);

  await escrow.callRpc("anvil_mine", 1);
  await getButton(ann, "Deposit").waitFor();
});

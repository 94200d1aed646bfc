// The web client's side of the seat's safeguards: consent, corrections, the store's age, name pins and cashiers.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import {
  browserTest,
  clickButton,
  getButton,
  hasTurn,
  PHONE,
  playPassively,
  readOwnCards,
  selectMenuItem,
  sitDown,
  startHeadsUp,
  type TestEnvironment,
  waitForLog,
  waitUntil,
} from "./environment.ts";
import { EscrowFixture } from "./escrow-fixture.ts";

async function runOwnerCommand(environment: TestEnvironment, ...args: string[]): Promise<void> {
  const { code, stderr } = await environment.runCommand(["table", ...args]);
  assert.equal(code, 0, stderr);
}

/** Seats Ann alone, then raises her stack to 5,000 and the stakes to 50/100. */
async function startWithRaisedRisk(environment: TestEnvironment): Promise<{ link: string; ann: Page }> {
  const link = await environment.createTable("--seats", "3");
  const ann = await environment.seatPlayer(link, "Ann", PHONE);
  await waitForLog(ann, /Ann takes seat/);
  await runOwnerCommand(environment, "correct", link, "Ann", "5000");
  await runOwnerCommand(environment, "stakes", link, "50/100");
  await ann.locator(".consent", { hasText: /stakes are now 50\/100.*stack is now 5000/ }).waitFor();
  return { link, ann };
}

browserTest("a player is dealt nothing until they accept a raised stack and stakes", async (environment) => {
  const { link, ann } = await startWithRaisedRisk(environment);
  for (const name of ["Bob", "Eve"]) environment.startBot(link, name, "--strategy", "call");
  await waitForLog(ann, /Hand 2:/);
  assert.deepEqual(await readOwnCards(ann), []);
  await ann.reload();
  await getButton(ann, "Accept").waitFor();
  assert.equal(await ann.locator(".hero .chips").textContent(), "5,000");

  await clickButton(ann, "Accept");
  await waitUntil("Ann's cards", async () => (await playPassively(ann, [])) ?? (await readOwnCards(ann)).length === 2);
});

browserTest("a player leaves from the consent prompt", async (environment) => {
  const { ann } = await startWithRaisedRisk(environment);
  await clickButton(ann, "Leave");
  await waitForLog(ann, /Ann leaves with 5000/);
  await ann.locator(".consent").waitFor({ state: "detached" });
});

browserTest("a correction entered during a hand keeps that hand's result", async (environment) => {
  const link = await environment.createTable("--seats", "2");
  const ann = await environment.openAsOwner(link, PHONE);
  await sitDown(ann, "Ann");
  const ben = await environment.seatPlayer(link, "Ben");
  await waitUntil(
    "Ann's turn",
    async () => (await playPassively(ben)) ?? (await playPassively(ann, [])) ?? hasTurn(ann),
  );
  await ann.getByLabel("Exact bet size").fill("20");
  await ann.locator(".choices .primary").click();
  await ben.getByRole("button", { name: /^Call 1\d/ }).click();
  await waitUntil("Ben's turn", async () => (await playPassively(ann)) ?? hasTurn(ben));

  // Ann has 180 behind, and is about to win a pot of 40.
  await selectMenuItem(ann, "Owner's controls");
  const row = ann.locator("details", { hasText: /Ann\s+180/ });
  await row.locator("summary").click();
  await row.getByLabel("The right stack").fill("230");
  await clickButton(row, "Correct");
  await ann.getByRole("dialog").getByText("Correcting a stack after this hand").waitFor();
  await clickButton(ann, "Close");
  await clickButton(ben, "Fold");
  await ann.locator(".consent", { hasText: "stack is now 270" }).waitFor();
});

browserTest("a hand stored over 15 minutes ago is not resumed", async (environment) => {
  const { link, ann } = await startHeadsUp(environment);
  const profile = ann.context();
  await ann.close();
  // Playwright's clock does not reach workers.
  await profile.route("**/worker.js*", async (route) => {
    const response = await route.fetch();
    const clockShift = "Date.now = ((getTime) => () => getTime() + 16 * 60_000)(Date.now);";
    await route.fulfill({ response, body: clockShift + (await response.text()) });
  });
  const page = await profile.newPage();
  await page.goto(link);
  await page.locator(".dismissible", { hasText: "the saved game is over 15 minutes old" }).waitFor();
  assert.equal(await hasTurn(page), false);
});

browserTest("a known name under another identity raises a warning at a later table", async (environment) => {
  const firstLink = await environment.createTable();
  const ann = await environment.openPage(firstLink, PHONE);
  await clickButton(ann, "Just watch");
  await environment.seatPlayer(firstLink, "Ben");
  await waitForLog(ann, /Ben takes seat/);

  const secondLink = await environment.createTable();
  await environment.seatPlayer(secondLink, "Ben");
  await ann.goto(secondLink);
  await clickButton(ann, "Just watch");
  const warning = ann.locator(".dismissible", { hasText: "is not the Ben whom you met first" });
  await clickButton(warning, "Dismiss");
  await warning.waitFor({ state: "detached" });
});

browserTest("a table that lacks cashiers says so", async (environment) => {
  const escrow = await EscrowFixture.open(environment);
  const ann = await environment.openPage(escrow.link, PHONE, (profile) => escrow.installWallet(profile));
  await clickButton(ann, "Connect your wallet");
  await clickButton(ann, "Deposit");
  await ann.getByText("You have deposited").waitFor();
  await escrow.confirmDeposits();
  await ann.getByRole("dialog").getByText("Take a seat").click();
  await sitDown(ann, "Ann");
  await waitForLog(ann, /Ann takes seat/);

  for (const { process } of escrow.cashiers) process.kill("SIGKILL");
  await ann
    .getByText(/Connected to 0 of the \d cashiers needed/)
    .first()
    .waitFor();
  await selectMenuItem(ann, "Cash out and leave");
  await ann.getByText(/The table is waiting for \d cashiers/).waitFor();
});

// No tap or key press makes a move that the player did not intend.
import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import {
  browserTest,
  clickButton,
  DESKTOP,
  getButton,
  hasTurn,
  PHONE,
  readLog,
  startHeadsUp,
  waitForLog,
  waitUntil,
} from "./environment.ts";

/** Returns a function that taps the point where `control` is now, whatever is there by then. */
async function createTap(control: Locator): Promise<() => Promise<void>> {
  await control.click({ trial: true });
  const box = await control.boundingBox();
  assert.ok(box);
  return () => control.page().touchscreen.tap(box.x + box.width / 2, box.y + box.height / 2);
}

/** Stops the page's clock, so that no guard interval ends however slow the machine is. */
async function pauseClock(page: Page): Promise<void> {
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 30_000);
}

const getRaiseButton = (page: Page): Locator => page.locator(".choices .primary");
const getCallButton = (page: Page): Locator => page.locator(".choices .call");

async function raiseAllIn(page: Page): Promise<void> {
  await clickButton(page, "All-in");
  await getRaiseButton(page).click();
}

/** Folds, which fails if an earlier input has already answered this turn. */
async function assertTurnIsUnanswered(page: Page): Promise<void> {
  await clickButton(page, "Fold");
  await waitForLog(page, /Ann folds/);
  assert.doesNotMatch(await readLog(page), /Ann calls/);
}

browserTest("repeated taps on Raise arm no pre-action", async (environment) => {
  const { ann, ben } = await startHeadsUp(environment);
  const tap = await createTap(getRaiseButton(ann));
  await tap();
  await ann.locator(".pre-actions").waitFor();
  await tap();
  // These taps are slow enough to land.
  for (const label of ["Call any", "Cancel", "Call any"]) {
    await getButton(ann, label).click({ trial: true });
    await tap();
  }
  await raiseAllIn(ben);
  await assertTurnIsUnanswered(ann);
});

browserTest("an armed call does not call a higher bet", async (environment) => {
  const { ann, ben } = await startHeadsUp(environment);
  await getRaiseButton(ann).click();
  await clickButton(ann, "Check");
  await raiseAllIn(ben);
  await assertTurnIsUnanswered(ann);
});

browserTest("Call any names its limit, and calls once confirmed", async (environment) => {
  const { ann, ben } = await startHeadsUp(environment);
  await getRaiseButton(ann).click();
  await clickButton(ann, "Call any");
  await clickButton(ann, "Call any bet, up to all 196");
  await raiseAllIn(ben);
  await waitForLog(ann, /Ann calls 196/);
});

browserTest("buttons of a new turn ignore a tap and a shortcut", async (environment) => {
  const { ann, ben } = await startHeadsUp(environment);
  const tap = await createTap(getRaiseButton(ann));
  await tap();
  await ann.locator(".pre-actions").waitFor();
  await pauseClock(ann);
  await raiseAllIn(ben);
  await waitUntil("Ann's turn", () => hasTurn(ann));
  await tap();
  await ann.keyboard.press("c");
  await ann.clock.resume();
  await assertTurnIsUnanswered(ann);
});

browserTest("a button that a dialog has just uncovered ignores a tap", async (environment) => {
  const { ann, ben } = await startHeadsUp(environment);
  await getRaiseButton(ann).click();
  await raiseAllIn(ben);
  const tap = await createTap(getCallButton(ann));
  await clickButton(ann, "Menu");
  await getButton(ann, "Close").click({ trial: true });
  await pauseClock(ann);
  await clickButton(ann, "Close");
  await ann.locator("dialog").waitFor({ state: "detached" });
  await tap();
  await ann.clock.resume();
  await assertTurnIsUnanswered(ann);
});

browserTest("a double tap on Let in approves only one player", async (environment) => {
  const link = await environment.createTable("--approve");
  const owner = await environment.openAsOwner(link, PHONE);
  await clickButton(owner, "Just watch");
  await environment.seatPlayer(link, "Ben");
  await owner.getByText("Ben asks for a seat").first().waitFor();
  const eve = await environment.seatPlayer(link, "Eve");
  await eve.getByText("The owner has yet to let you in").waitFor();
  const tap = await createTap(getButton(owner, "Let in"));
  await pauseClock(owner);
  await tap();
  await owner.locator(".notice", { hasText: "Eve asks for a seat" }).waitFor();
  await tap();
  await owner.clock.resume();
  await clickButton(owner, "Refuse");
  await getButton(eve, "Take a seat").waitFor();
  assert.doesNotMatch(await readLog(eve), /Eve takes seat/);
});

browserTest("the chat stays open and keeps the keys when the turn arrives", async (environment) => {
  const { ann, ben } = await startHeadsUp(environment);
  await getRaiseButton(ann).click();
  await clickButton(ann, "Open the chat");
  await ann.getByLabel("Say something").click();
  await ann.keyboard.type("ni");
  await raiseAllIn(ben);
  await getButton(ann, "It's your turn: back to the table").click({ trial: true });
  await ann.keyboard.type("ce");
  await clickButton(ann, "Send");
  await waitForLog(ben, /Ann nice/);
  await ann.keyboard.type("call");
  assert.equal(await ann.getByLabel("Say something").inputValue(), "call");
  await clickButton(ann, "It's your turn: back to the table");
  await assertTurnIsUnanswered(ann);
});

browserTest("the chat stays open when the window narrows during typing", async (environment) => {
  const { ann } = await startHeadsUp(environment, DESKTOP);
  await ann.getByLabel("Say something").click();
  await ann.keyboard.type("ni");
  await ann.setViewportSize(PHONE.viewport);
  await getButton(ann, "Close the chat").click({ trial: true });
  await ann.keyboard.type("ce");
  assert.equal(await ann.getByLabel("Say something").inputValue(), "nice");
});

browserTest("text typed outside a field triggers no shortcut", async (environment) => {
  const { ann, ben } = await startHeadsUp(environment);
  await getRaiseButton(ann).click();
  await raiseAllIn(ben);
  await getCallButton(ann).click({ trial: true });
  await pauseClock(ann);
  await ann.keyboard.type("nice call");
  await ann.clock.resume();
  await assertTurnIsUnanswered(ann);
});

import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import {
  browserTest,
  clickButton,
  getButton,
  hasTurn,
  PHONE,
  playPassively,
  playUntil,
  readLog,
  readOwnCards,
  selectMenuItem,
  toLanUrl,
  waitUntil,
} from "./environment.ts";

const readHandLogs = async (page: Page) => (await readLog(page)).split(/^(?=Hand \d+:)/m);
const countLiveHands = (page: Page) => page.locator(".seat:not(.out) .hole:has(.card)").count();

browserTest("two browsers and a bot play hold'em, stud and draw to showdown, over plain HTTP", async (environment) => {
  const link = await environment.createTable("--game", "holdem,stud,draw", "--hands-per-game", "1", "--seats", "3");
  const [ann, ben] = await Promise.all([
    environment.seatPlayer(toLanUrl(link), "Ann", PHONE),
    environment.seatPlayer(link, "Ben"),
  ]);
  environment.startBot(link, "Station");
  assert.equal(await ann.evaluate(() => isSecureContext), false);

  const unplayed = new Set(["hold'em", "stud", "draw"]);
  await waitUntil("a three-way showdown in each game", async () => {
    if (await getButton(ann, "Stand pat").isVisible()) {
      const before = await readOwnCards(ann);
      await getButton(ann, before[4]).click();
      await ann.keyboard.press("1");
      await clickButton(ann, "Draw 2 cards");
      await waitUntil(
        "the discard",
        async () => (await readOwnCards(ann)).slice(0, 3).join() === before.slice(1, 4).join(),
      );
    }
    await playPassively(ann, ["c", "s"]);
    await playPassively(ben);
    for (const hand of await readHandLogs(ben)) {
      const game = /^Hand \d+: .* (\S+),/.exec(hand)?.[1] ?? "";
      if (hand.match(/^(Ann|Ben|Station) shows/gm)?.length === 3 && / wins \d+ from .* with /.test(hand))
        unplayed.delete(game);
    }
    return unplayed.size === 0;
  });
  assert.match(await readLog(ben), /Ann draws 2/);
  assert.equal(await ann.getByRole("region", { name: "Station" }).locator(".kind").textContent(), "bot");
  assert.equal(await ann.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
  assert.equal((await environment.runCommand(["verify", link])).code, 0);
});

browserTest("a hand survives a reload, a restart of the host and a second tab", async (environment) => {
  const link = await environment.createTable("--seats", "2");
  const ann = await environment.seatPlayer(toLanUrl(await environment.startLocalClient(link)), "Ann");
  environment.startBot(link, "Station");
  await playUntil(
    [ann],
    "the flop",
    async () => (await hasTurn(ann)) && (await ann.locator(".board .card").count()) === 3,
  );
  const cards = await readOwnCards(ann);
  assert.match(cards.join(), /^\w+ of \w+,\w+ of \w+$/);
  assert.deepEqual(await ann.getByRole("region", { name: "Station" }).locator(".visually-hidden").allTextContents(), [
    "face-down card",
    "face-down card",
  ]);

  await ann.reload();
  await waitUntil("the turn", () => hasTurn(ann));
  assert.deepEqual(await readOwnCards(ann), cards);

  environment.host.process.kill("SIGKILL");
  await ann.getByText("Reconnecting").waitFor();
  // With the host down, only the store can show the first tab that it has been replaced.
  const second = await ann.context().newPage();
  await second.goto(ann.url());
  await waitUntil("the stored hand", async () => (await readOwnCards(second)).length > 0);
  await environment.startHost(new URL(link).host);
  await ann.getByText("now played from another tab").waitFor();

  assert.deepEqual(await readOwnCards(second), cards);
  await playUntil([second], "the showdown", async () => /Ann shows[^]* wins /.test(await readLog(second)));
  assert.doesNotMatch(await readLog(second), /timed out/);
});

browserTest("a player closes the tab during a hand, and the others finish it", async (environment) => {
  const link = await environment.createTable("--seats", "3", "--clock", "12", "--bank", "0", "--grace", "0");
  const [ann, ben] = await Promise.all([environment.seatPlayer(link, "Ann"), environment.seatPlayer(link, "Ben")]);
  environment.startBot(link, "Station");
  const isReady = async () =>
    (await hasTurn(ben)) && (await countLiveHands(ben)) === 3 && (await ben.locator(".board .card").count()) === 0;
  await waitUntil("Ben's turn before a flop", async () => {
    await playPassively(ann);
    if (!(await hasTurn(ben))) return playPassively(ben, []);
    return (await isReady()) || playPassively(ben);
  });
  await ben.close();
  const finished = /Ben has timed out[^]*shuffled anew[^]*Board: [^]*Ann shows[^]* wins /;
  await playUntil([ann], "the hand's end", async () => (await readHandLogs(ann)).some((hand) => finished.test(hand)));
  assert.ok(JSON.parse((await environment.runCommand(["verify", link, "--json"])).text).redeals >= 1);
});

browserTest(
  "a referee's table is playable, and says on every view that the host sees the cards",
  async (environment) => {
    const link = await environment.createTable("--deal", "referee", "--seats", "2");
    const waitForWarning = (view: Page | Locator) => view.getByText("the host sees every card").first().waitFor();
    const ann = await environment.openPage(link, PHONE);
    await waitForWarning(ann.getByRole("dialog"));
    await clickButton(ann, "Sit down");
    environment.startBot(link, "Station");
    await playUntil([ann], "a showdown", async () => / wins .* with /.test(await readLog(ann)));
    await waitForWarning(ann.getByRole("main"));
    await selectMenuItem(ann, "History");
    await ann.getByRole("button", { name: "Hand 1" }).click();
    await waitForWarning(ann.getByRole("dialog", { name: "Hand 1" }));
    await ann.goto((await ann.getByRole("link", { name: "Verify this hand" }).getAttribute("href"))!);
    await ann.getByRole("heading", { name: "Valid", exact: true }).waitFor();
    await waitForWarning(ann);
  },
);

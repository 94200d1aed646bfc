// Takes a screenshot of every screen, for review: node tests/screenshots.ts OUTPUT_DIRECTORY [PATTERN]
import { join } from "node:path";
import { test } from "node:test";
import type { BrowserContextOptions, Page } from "playwright-core";
import {
  clickButton,
  DESKTOP,
  downloadFile,
  getBuildPath,
  getButton,
  hasTurn,
  launchBrowser,
  PHONE,
  playPassively,
  playUntil,
  readLog,
  selectMenuItem,
  sitDown,
  startHeadsUp,
  TestEnvironment,
  toLanUrl,
  waitForLog,
  waitUntil,
} from "./environment.ts";
import { CONFIRMATION_DEPTH, EscrowFixture } from "./escrow-fixture.ts";

type TakeScreenshot = (page: Page, description: string) => Promise<void>;
type Scenario = (
  environment: TestEnvironment,
  takeScreenshot: TakeScreenshot,
  device: BrowserContextOptions,
  seats: number,
) => Promise<void>;

const NAMES = ["Bo", "Maximiliana von Hohenberg", "Chloé", "田中", "Dmitri", "Eve", "Florence", "Gus"];

/** Fills all seats but one with bots. */
const fillSeats = (environment: TestEnvironment, link: string, seats: number) =>
  NAMES.slice(0, seats - 1).forEach((name) => environment.startBot(link, name));
const hasBoardSize = async (page: Page, cards: number) => (await page.locator(".board .card").count()) === cards;
const playUntilTurn = (page: Page, description: string, condition: () => Promise<boolean>) =>
  playUntil([page], description, async () => (await hasTurn(page)) && (await condition()));
const playUntilResult = (page: Page) => playUntil([page], "a result", () => page.locator(".awards").isVisible());

async function captureDialogs(page: Page, takeScreenshot: TakeScreenshot, items: string[]): Promise<void> {
  for (const item of items) {
    await selectMenuItem(page, item);
    await takeScreenshot(page, item);
    await clickButton(page, "Close");
  }
}

const scenarios: Record<string, Scenario> = {
  async home(environment, takeScreenshot, device) {
    const link = await environment.createTable("--sit-and-go", "10", "--seats", "9", "--levels", "5/10,10/20,25/50");
    await environment.runCommand(["register", environment.host.url, "--table", link, "--name", "Friday night"]);
    const visitor = await environment.openPage(environment.host.url, device);
    await visitor.getByRole("link", { name: /Friday/ }).waitFor();
    await takeScreenshot(visitor, "guest");
    await visitor.getByRole("link", { name: /Friday/ }).click();
    await sitDown(visitor, "Ann");
    await waitForLog(visitor, /Ann takes seat/);
    await takeScreenshot(visitor, "sit-and-go");
    await captureDialogs(visitor, takeScreenshot, ["Levels and prizes", "Invite friends"]);
    await (await visitor.context().newPage()).goto(visitor.url());
    await visitor.getByText("now played from another tab").waitFor();
    await takeScreenshot(visitor, "second tab");

    const page = await environment.openPage(toLanUrl(environment.host.operator), device);
    await getButton(page, "New table").waitFor();
    await takeScreenshot(page, "operator");
    await clickButton(page, "New table");
    await takeScreenshot(page, "new table");
    await page.getByText("House rules").click();
    await takeScreenshot(page, "house rules");
    await page.getByLabel("I approve each").check();
    await page.getByLabel("House bots").fill("3");
    await clickButton(page, "Open the table");
    await sitDown(page, "Ann");
    for (let bots = 0; bots < 3; bots++) await clickButton(page, "Let in");
    await waitForLog(page, /Hand 1/);
    await environment.seatPlayer(page.url(), NAMES[1]);
    await getButton(page, "Let in").waitFor();
    await takeScreenshot(page, "seat request");
    await page.goto(link.slice(0, -1));
    await takeScreenshot(page, "cut link");
    await page.goto(`${environment.host.url}/t/${"0".repeat(64)}`);
    await page.getByText("does not answer").waitFor();
    await takeScreenshot(page, "no table");

    const maliciousLink = await environment
      .spawnProcess(getBuildPath("examples/malicious_host"), [])
      .waitForOutput(/(http\S+)\n/);
    const victim = await environment.seatPlayer(await environment.startLocalClient(maliciousLink), "Ann", device);
    await victim.getByText("A check has failed").waitFor();
    await takeScreenshot(victim, "misbehavior");
  },

  async holdem(environment, takeScreenshot, device, seats) {
    const page = await environment.openPage(toLanUrl((await environment.startHost()).operator), device);
    await clickButton(page, "New table");
    await page.getByLabel("Seats").selectOption(`${seats}`);
    await page.getByText("House rules").click();
    await page.getByLabel("Seconds a turn").fill("300");
    await clickButton(page, "Open the table");
    await page.getByLabel("Your name").waitFor();
    await takeScreenshot(page, "sit");
    await sitDown(page, "Ann");
    const link = (await page.getByLabel("The table's link").inputValue()).replace("cards.test", "127.0.0.1");
    await takeScreenshot(page, "invite");
    await clickButton(page, "Close");
    await takeScreenshot(page, "alone");
    fillSeats(environment, link, seats);
    const isTableFull = async () => (await page.locator(".hole:has(.card)").count()) === seats;
    await playUntilTurn(page, "a full table", async () => (await isTableFull()) && hasBoardSize(page, 0));
    await takeScreenshot(page, "turn");
    await playUntilTurn(page, "the flop", () => hasBoardSize(page, 3));
    await clickButton(page, "Checked");
    await takeScreenshot(page, "checks");
    await clickButton(page, "Close");
    await playUntilResult(page);
    await takeScreenshot(page, "result");
    await playUntil([page], "more hands", async () => /Hand 4:/.test(await readLog(page)));
    await playUntilTurn(page, "the river", () => hasBoardSize(page, 5));
    await clickButton(page, "Menu");
    await page.getByLabel("Four-colour deck").check();
    await takeScreenshot(page, "menu");
    await clickButton(page, "Close");
    await takeScreenshot(page, "four colours");
    if (device.isMobile) await clickButton(page, "Open the chat");
    await page.getByLabel("Say something").fill("Nice hand! Who brought the crisps?");
    await clickButton(page, "Send");
    await waitForLog(page, /crisps/);
    await takeScreenshot(page, "chat");
    await page.reload();
    await captureDialogs(page, takeScreenshot, [
      "Buy chips",
      "Settle up",
      "Owner's controls",
      "Your identity",
      "History",
    ]);

    const spectator = await environment.openPage(link, device);
    await spectator.locator(".board .card").first().waitFor();
    await takeScreenshot(spectator, "watching");

    await selectMenuItem(page, "History");
    const ledger = await downloadFile(page, "Whole ledger");
    await page.locator(".hand-row").first().click();
    await page.getByText("The forced bets are in").waitFor();
    await page.keyboard.press("End");
    await takeScreenshot(page, "replayer");
    await spectator.goto(`${environment.host.url}/#verify`);
    await spectator.locator("input[type=file]").waitFor({ state: "attached" });
    await takeScreenshot(spectator, "verify");
    const changed = Buffer.from(ledger.bytes);
    changed[changed.length >> 1] ^= 1;
    for (const [verdict, buffer] of Object.entries({ Valid: ledger.bytes, Invalid: changed })) {
      const file = { name: "friday.ledger", mimeType: "application/octet-stream", buffer };
      await spectator.locator("input[type=file]:enabled").setInputFiles(file);
      await spectator.getByRole("heading", { name: verdict, exact: true }).waitFor();
      await takeScreenshot(spectator, verdict);
    }
  },

  async pots(environment, takeScreenshot, device, seats) {
    const link = await environment.createTable(
      "--game",
      "omaha",
      "--seats",
      `${seats}`,
      "--pause",
      "5",
      "--blinds",
      "25/50",
    );
    const ann = await environment.seatPlayer(link, "Ann", device);
    const ben = await environment.seatPlayer(link, "Ben", device);
    NAMES.slice(0, seats - 2).forEach((name) => environment.startBot(link, name, "--strategy", "random"));
    await waitUntil(
      "Ben's turn",
      async () => (await playPassively(ann)) ?? (await playPassively(ben, [])) ?? hasTurn(ben),
    );
    await takeScreenshot(ann, "waiting");
    await playUntil([ann, ben], "a result", () => ann.locator(".awards").isVisible());
    await takeScreenshot(ann, "result");
    environment.host.process.kill("SIGKILL");
    await ann.getByText("Reconnecting").waitFor();
    await takeScreenshot(ann, "reconnecting");
  },

  async allin(environment, takeScreenshot, device) {
    const link = await environment.createTable("--seats", "9", "--run-it-twice", "--pause", "5");
    const pages = await Promise.all([0, 1, 2].map(() => environment.openPage(link, device)));
    for (const [index, page] of pages.entries()) await page.getByLabel("Buy-in").fill(`${100 * (index + 1)}`);
    await Promise.all(pages.map((page, index) => sitDown(page, NAMES[index])));
    await waitUntil("a vote", async () => {
      for (const page of pages) {
        await page
          .locator(".sizes button", { hasText: "All-in" })
          .evaluateAll(([maximum]: HTMLElement[]) => maximum?.click());
        await playPassively(page, ["r", "c"]);
      }
      return getButton(pages[0], "Run it twice").isVisible();
    });
    await takeScreenshot(pages[0], "vote");
    await playUntil(pages, "a result", () => pages[0].locator(".awards").isVisible());
    await takeScreenshot(pages[0], "twice");
    await pages[0].setViewportSize({ width: 740, height: 360 });
    await takeScreenshot(pages[0], "sideways");
  },

  async games(environment, takeScreenshot, device, seats) {
    for (const [game, maximum] of Object.entries({ stud: 7, draw: 6 })) {
      const players = Math.min(seats, maximum);
      const link = await environment.createTable("--game", game, "--seats", `${players}`, "--pause", "5");
      const page = await environment.seatPlayer(link, "Ann", device);
      fillSeats(environment, link, players);
      const isTableFull = async () => (await page.locator(".hole:has(.card)").count()) === players;
      const hasSevenCards = async () => (await page.locator(".hero .card").count()) === 7;
      const isDrawing = () => getButton(page, "Stand pat").isVisible();
      await playUntilTurn(
        page,
        game,
        async () => (await isTableFull()) && (game === "stud" ? hasSevenCards() : isDrawing()),
      );
      if (game === "draw") await page.keyboard.press("2");
      await takeScreenshot(page, game);
      await playUntilResult(page);
      await takeScreenshot(page, `${game} result`);
    }
  },

  async safeguards(environment, takeScreenshot, device) {
    const { link, ann, ben } = await startHeadsUp(environment, device);
    if (device.isMobile) {
      await clickButton(ann, "Open the chat");
      await takeScreenshot(ann, "chat on turn");
      await clickButton(ann, "Close the chat");
    }
    await ann.locator(".choices .primary").click();
    await selectMenuItem(ann, "Buy chips");
    await ann.getByLabel("Chips", { exact: true }).fill("50");
    await clickButton(ann, "Buy");
    await clickButton(ann, "Call any");
    await takeScreenshot(ann, "pending purchase and call any");
    await environment.runCommand(["table", "stakes", link, "50/100"]);
    await clickButton(ben, "Fold");
    await environment.runCommand(["table", "correct", link, "Ann", "5000"]);
    await ann.locator(".consent", { hasText: "stack is now" }).waitFor();
    await takeScreenshot(ann, "consent");

    const secondLink = await environment.createTable();
    await environment.seatPlayer(secondLink, "Ben");
    await ann.goto(secondLink);
    await clickButton(ann, "Just watch");
    await getButton(ann, "Dismiss").waitFor();
    await takeScreenshot(ann, "name warning");
  },

  async money(environment, takeScreenshot, device) {
    const escrow = await EscrowFixture.open(environment);
    const page = await environment.openPage(escrow.link, device, (profile) => escrow.installWallet(profile));
    await getButton(page, "Connect your wallet").waitFor();
    await takeScreenshot(page, "wallet");
    await clickButton(page, "Connect your wallet");
    await page.getByLabel("Chips to deposit").fill("500");
    await clickButton(page, "Deposit");
    await page.getByText("Waiting for more blocks").waitFor();
    await escrow.callRpc("anvil_mine", CONFIRMATION_DEPTH);
    await page.getByText("Ready to play").waitFor();
    await takeScreenshot(page, "deposited");
    await page.getByRole("dialog").getByText("Take a seat").click();
    await takeScreenshot(page, "sit");
    await sitDown(page, "Ann");
    await waitForLog(page, /Ann takes seat/);
    await captureDialogs(page, takeScreenshot, ["Cashiers"]);
    environment.host.process.kill("SIGKILL");
    await selectMenuItem(page, "Wallet");
    await page.getByText("No deposit can be made").waitFor();
    await takeScreenshot(page, "host down");
    await environment.startHost(new URL(escrow.link).host);

    const refereed = await environment.createTable("--deal", "referee", "--seats", "2");
    const other = await environment.seatPlayer(refereed, "Ann", device);
    fillSeats(environment, refereed, 2);
    await playUntilTurn(other, "the flop", () => hasBoardSize(other, 3));
    await takeScreenshot(other, "referee");
  },
};

const [outputDirectory, pattern = ""] = process.argv.slice(2);
const browser = await launchBrowser();
for (const [size, device] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
  for (const [scenarioName, scenario] of Object.entries(scenarios)) {
    // A scenario without a `seats` parameter runs once.
    for (const seats of scenario.length > 3 ? [2, 9] : [0]) {
      const name = `${size}-${scenarioName}${seats || ""}`;
      if (!name.match(pattern)) continue;
      let screenshotCount = 0;
      const takeScreenshot: TakeScreenshot = async (page, description) => {
        await page.waitForTimeout(700);
        const path = join(
          outputDirectory,
          `${name}-${String(++screenshotCount).padStart(2, "0")}-${description.replace(/\W+/g, "-")}.png`,
        );
        await page.screenshot({ path, animations: "disabled", fullPage: !(await page.locator("dialog").count()) });
      };
      const environment = new TestEnvironment(browser);
      // `waitUntil` polls through a test context.
      await test(name, () => scenario(environment, takeScreenshot, device, seats).finally(() => environment.close()));
    }
  }
}
await browser.close();

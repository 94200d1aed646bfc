import assert from "node:assert/strict";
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
  readOwnCards,
  selectMenuItem,
  sitDown,
  toLanUrl,
  waitForLog,
  waitUntil,
} from "./environment.ts";

browserTest("two clicks deal a hand against the host's bots, which resume after a restart", async (environment) => {
  const { url, operator } = await environment.startHost();
  const page = await environment.openPage(url, PHONE);
  await page.getByText("open the operator's link").waitFor();
  await page.goto(operator);
  await clickButton(page, "Play against bots");
  await clickButton(page, "Sit down");
  await waitUntil("cards", async () => (await playPassively(page, [])) ?? (await readOwnCards(page)).length === 2);
  assert.doesNotMatch(page.url(), /operator/);
  await waitUntil("five bots", async () => (await page.getByText("host's bot").count()) === 5);

  environment.host.process.kill("SIGKILL");
  await page.getByText("Reconnecting").waitFor();
  const countBotMoves = async () =>
    (await readLog(page)).match(/^(?!Guest).* (folds|calls|checks|raises|bets)/gm)?.length ?? 0;
  const before = await countBotMoves();
  await environment.startHost(new URL(url).host);
  await playUntil([page], "a bot's move", async () => (await countBotMoves()) > before);

  const forged = JSON.stringify({ bots: 1, signature: "00".repeat(64) });
  const headers = { "content-type": "application/json" };
  assert.equal((await fetch(`${page.url()}/bots`, { method: "POST", headers, body: forged })).status, 403);

  await selectMenuItem(page, "Invite friends");
  await page.getByText("cutcard serve --lan").waitFor();
  assert.equal(await page.locator("dialog input, .qr").count(), 0, "a loopback link is offered");
});

browserTest("an owner opens a table, approves a player, runs an all-in twice, and settles up", async (environment) => {
  const ann = await environment.openPage(toLanUrl((await environment.startHost()).operator));
  ann.on("dialog", (confirmation) => confirmation.accept());
  await clickButton(ann, "New table");
  await ann.getByText("House rules").click();
  for (const rule of ["I approve each", "Allow straddles", "Allow running it twice"])
    await ann.getByLabel(rule).check();
  await ann.getByLabel("Seconds a turn").fill("0");
  await clickButton(ann, "Open the table");
  await ann.getByText("The turn timeout must be at least 1 second").waitFor();
  await ann.getByLabel("Seconds a turn").fill("300");
  await ann.getByLabel("Seconds between hands").fill("0");
  await clickButton(ann, "Open the table");
  await sitDown(ann, "Ann");
  const link = await ann.getByLabel("The table's link").inputValue();
  assert.match(link, /^http:\/\/cards\.test:\d+\/t\/\w{64}$/);
  await ann.locator(".qr").waitFor();
  await clickButton(ann, "Close");

  await selectMenuItem(ann, "Buy chips");
  await ann.getByLabel("Chips", { exact: true }).fill("33");
  await clickButton(ann, "Buy");
  await selectMenuItem(ann, "Straddle when under the gun");
  await clickButton(ann, "Close");
  await waitForLog(ann, /Ann buys 33\nAnn will straddle/);

  const ben = await environment.seatPlayer(link, "Ben", PHONE);
  await ben.getByText("The owner has yet to let you in").waitFor();
  await clickButton(ann, "Let in");
  await waitUntil(
    "Ann's turn",
    async () => (await playPassively(ben)) ?? (await playPassively(ann, [])) ?? hasTurn(ann),
  );
  await selectMenuItem(ann, "Owner's controls");
  await clickButton(ann, "Close the table");
  await waitForLog(ann, /change that applies after this hand/);
  await clickButton(ben, "Call any");
  await ben.getByRole("button", { name: "Call any bet, up to all" }).click();
  await clickButton(ann, "All-in");
  await clickButton(ann, "All-in 233");
  await Promise.all([ann, ben].map((page) => clickButton(page, "Run it twice")));
  await waitForLog(ben, /Ben calls \d+ and is all-in[^]*on the second board[^]*closes the table/);
  await waitUntil("both boards", async () => (await ben.locator(".board .card").count()) === 10);

  await clickButton(ben, "Settle up");
  const csv = (await downloadFile(ben, "Download as CSV")).bytes.toString();
  const [, annNet, benNet] = /"Ann",233,\d+,0,(-?\d+)\n"Ben",200,\d+,0,(-?\d+)/.exec(csv)!;
  assert.equal(Number(annNet) + Number(benNet), 0);
});

browserTest(
  "a listed sit-and-go is found in the lobby, and an exported identity takes its seat elsewhere",
  async (environment) => {
    const link = await environment.createTable("--sit-and-go", "10", "--seats", "3", "--levels", "5/10,10/20");
    const listed = await environment.runCommand([
      "register",
      environment.host.url,
      "--table",
      link,
      "--name",
      "Friday",
    ]);
    assert.equal(listed.code, 0, listed.stderr);
    const first = await environment.openPage(environment.host.url);
    await first.getByRole("link", { name: /Friday.*sit-and-go/ }).click();
    await sitDown(first, "Ann");
    await first.getByText("starts when it is full").waitFor();
    await waitForLog(first, /Ann takes seat/);
    await selectMenuItem(first, "Levels and prizes");
    assert.deepEqual(await first.locator("tbody tr").allTextContents(), ["15100", "210200"]);
    await clickButton(first, "Close");
    await selectMenuItem(first, "Your identity");
    const secret = (await downloadFile(first, "Export my secret key")).bytes.toString();

    const second = await environment.openPage(link, PHONE);
    await clickButton(second, "Just watch");
    await selectMenuItem(second, "Your identity");
    await second.getByLabel("I have exported").check();
    for (const text of [secret.slice(0, 40), ` ${secret}`]) {
      await second.getByLabel("The line in an exported file").fill(text);
      await clickButton(second, "Import");
      if (text.length === 40) await second.getByText("64 hex digits").waitFor();
    }
    await first.getByText("now played from another tab").waitFor();
    await selectMenuItem(second, "Cash out and leave");
    await waitForLog(second, /Ann leaves with 10/);
    await getButton(second, "Take a seat").waitFor();
  },
);

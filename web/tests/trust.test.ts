import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import {
  browserTest,
  clickButton,
  downloadFile,
  getBuildPath,
  hasTurn,
  playUntil,
  readLog,
  selectMenuItem,
  sitDown,
  waitForLog,
} from "./environment.ts";

/** Starts a static file server with the bundle under `/poker/`, and returns that URL. */
async function startStaticServer(): Promise<string> {
  const types: Record<string, string> = { html: "text/html", js: "text/javascript", css: "text/css" };
  const server = createServer(({ url = "" }, response) => {
    const name = /^\/poker\/([\w.]*)(\?|$)/.exec(url)?.[1];
    if (name === undefined) return response.writeHead(404).end();
    const file = name || "index.html";
    response.setHeader("content-type", types[file.split(".").at(-1)!] ?? "application/octet-stream");
    response.end(readFileSync(new URL(`../../crates/host/page/${file}`, import.meta.url)));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/poker/`;
}

browserTest("a statically served client plays, replays, exports and detects a changed byte", async (environment) => {
  const link = await environment.createTable("--seats", "2");
  const site = await startStaticServer();
  const ann = await environment.openPage(site);
  await ann.getByLabel("Have a table's link?").fill(` ${link} `);
  await clickButton(ann, "Join");
  await sitDown(ann, "Ann");
  environment.startBot(link, "Station");
  await playUntil([ann], "two hands", async () => /Hand 3:/.test(await readLog(ann)));
  await playUntil([ann], "a turn", () => hasTurn(ann));

  await clickButton(ann, "Checked");
  await ann.getByText("Shuffles (2)").waitFor();
  assert.equal(await ann.getByText("Payouts").count(), 0, "an unfinished hand has no payout to check");
  await clickButton(ann, "Close");

  await selectMenuItem(ann, "History");
  const ledger = await downloadFile(ann, "Your ledger");
  const phh = await downloadFile(ann, "PHH");
  const stars = await downloadFile(ann, "PokerStars");
  assert.equal(await ann.locator(".chart polyline").count(), 2);
  assert.equal((await environment.runCommand(["verify", ledger.path])).code, 0);
  assert.match(stars.bytes.toString(), /Dealt to Ann \[\w\w \w\w\]/);
  for (const [name, { bytes }] of [
    ["hands.phhs", phh],
    ["hands.txt", stars],
  ] as const) {
    writeFileSync(join(environment.directory, name), bytes);
    const { text } = await environment.runCommand(["replay", join(environment.directory, name), "--json"]);
    assert.deepEqual(
      text
        .split("\n")
        .slice(0, 2)
        .map((line) => JSON.parse(line).verdict),
      ["valid", "valid"],
    );
  }
  await ann.getByRole("button", { name: "Hand 2" }).click();
  const replay = ann.getByRole("dialog", { name: "Hand 2" });
  await replay.getByText("The forced bets are in").waitFor();
  await ann.keyboard.press("ArrowRight");
  await replay.getByText("The cards are dealt").waitFor();
  await clickButton(replay, "Last step");
  await replay
    .getByText(/ wins \d+ from the pot/)
    .first()
    .waitFor();
  assert.equal(await replay.locator(".board .card").count(), 5);

  environment.host.process.kill("SIGKILL");
  await ann.goto(`${site}#verify`);
  const changed = Buffer.from(ledger.bytes);
  changed[changed.length >> 1] ^= 1;
  for (const [buffer, verdict] of [
    [ledger.bytes, /^ ?Valid.* hands passed, from hand 1/],
    [changed, /^ ?Invalid.*Hand \d/],
    [ledger.bytes.subarray(0, -10), /^ ?Incomplete/],
    [phh.bytes, /not a Cutcard ledger/],
  ] as const) {
    await ann
      .locator("input[type=file]:enabled")
      .setInputFiles({ name: "friday.ledger", mimeType: "application/octet-stream", buffer });
    await ann.getByRole("alert").filter({ hasText: verdict }).waitFor();
  }
});

browserTest("a locally served client reports a host that signs an invalid shuffle", async (environment) => {
  const link = await environment.spawnProcess(getBuildPath("examples/malicious_host"), []).waitForOutput(/(http\S+)\n/);
  const ann = await environment.seatPlayer(await environment.startLocalClient(link), "Ann");
  const report = ann.getByRole("alert").filter({ hasText: "A check has failed" });
  assert.match((await report.textContent()) ?? "", /Mallory.*shuffle/);
  assert.equal(await ann.locator(".card, .checks-button").count(), 0);
  const { code, text } = await environment.runCommand(["verify", (await downloadFile(ann, "What the host sent")).path]);
  assert.equal(code, 1);
  assert.match(text, /Mallory.*shuffle/);
});

browserTest("names and chat stay text, under a strict policy", async (environment) => {
  const link = await environment.createTable();
  const markup = "<img src=x onerror=alert(1)>";
  const policy = (await fetch(link)).headers.get("content-security-policy");
  assert.match(policy ?? "", /default-src 'none'; script-src 'self' 'wasm-unsafe-eval';.* connect-src 'self'$/);

  const spectator = await environment.openPage(link);
  spectator.on("dialog", () => environment.violations.push("a script ran"));
  await clickButton(spectator, "Just watch");
  const eve = await environment.seatPlayer(link, "Eve\u202e");
  await eve.getByText("control character").waitFor();
  await sitDown(eve, markup);
  await waitForLog(eve, /takes seat/);
  await eve.getByLabel("Say something").fill(`${markup}<script>alert(2)</script>`);
  await clickButton(eve, "Send");

  assert.equal(await spectator.locator(".line-chat").textContent(), `${markup} ${markup}<script>alert(2)</script>`);
  assert.equal(await spectator.locator(".name-plate .name").textContent(), markup);
  await selectMenuItem(spectator, "Settle up");
  assert.equal(await spectator.getByRole("rowheader").textContent(), markup);
  assert.equal(await spectator.locator("body img, body script").count(), 0);
});

browserTest("verification rejects another page than the one requested", async (environment) => {
  const link = await environment.createTable("--seats", "2");
  await Promise.all(
    ["Ada", "Ben"].map((name) => environment.runCommand(["bot", link, "--name", name, "--hands", "3"])),
  );
  const page = await environment.openPage(await startStaticServer());
  await page.route("**/ledger?page=1", async (route) =>
    route.fulfill({ response: await route.fetch({ url: `${link}/ledger?page=2` }) }),
  );
  await page.goto(`${page.url()}?again#verify=${encodeURIComponent(link)}&page=1`);
  await page.getByText(/starts at page 2, but page 1 was requested/).waitFor();
});

browserTest("a name that looks like cards is not rendered as cards", async (environment) => {
  const link = await environment.createTable();
  const owner = await environment.openAsOwner(link);
  owner.on("dialog", (confirmation) => confirmation.accept());
  await clickButton(owner, "Just watch");
  await environment.seatPlayer(link, "Board: As Kd");
  await waitForLog(owner, /Board: As Kd takes seat/);
  await selectMenuItem(owner, "Owner's controls");
  await owner.locator("summary", { hasText: "Board: As Kd" }).click();
  await clickButton(owner, "Remove");
  // The name ends this line, where the cards of a board would be.
  await waitForLog(owner, /^The owner removes Board: As Kd$/m);
  assert.equal(await owner.locator(".log .card-text").count(), 0);
});

// Plays six-player hold'em to showdown in Chromium, against five bots that call. Prints the bytes of the first load, and
// the median CPU time that a hand costs the worker's thread: the core, JSON, the socket and the store. Linux only.
import { readFileSync, readdirSync } from "node:fs";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { test } from "node:test";
import { TestEnvironment, hasTurn, launchBrowser, playUntil, sitDown } from "../../web/tests/environment.ts";

const WARM_UP_HANDS = 3;
const MEASURED_HANDS = 15;

const browser = await launchBrowser();
const environment = new TestEnvironment(browser);

async function createCpuTimeReader(): Promise<() => number> {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const renderers = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => `/proc/${id}/task`);
  const threads = renderers.flatMap((directory) => readdirSync(directory).map((thread) => `${directory}/${thread}`));
  const worker = threads.find((thread) => readFileSync(`${thread}/comm`, "utf8").startsWith("DedicatedWorker"));
  return () => parseInt(readFileSync(`${worker}/schedstat`, "utf8"));
}

// `waitUntil` polls through a test context.
test("measures the first load and the CPU time of a hand", async (t) => {
  t.after(async () => {
    await environment.close();
    await browser.close();
  });
  const link = await environment.createTable();
  let receivedBytes = 0;
  const proxy = createServer((client) => {
    const upstream = connect(Number(new URL(link).port), "127.0.0.1").on(
      "data",
      (data) => (receivedBytes += data.length),
    );
    client.pipe(upstream).pipe(client);
    [client, upstream].forEach((socket) =>
      socket
        .setNoDelay()
        .on("error", () => {})
        .unref(),
    );
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const page = await environment.openPage(link.replace(/:\d+/, `:${(proxy.address() as AddressInfo).port}`));
  await page.getByLabel("Your name").waitFor();
  const firstLoad = receivedBytes;

  await sitDown(page, "Ann");
  for (const name of "ABCDE") environment.startBot(link, name);
  const readCpuTime = await createCpuTimeReader();
  const costs: number[] = [];
  const readHandNumber = async () => Number(/hand (\d+)/.exec((await page.locator(".bar").textContent()) ?? "")?.[1]);
  // A hand is timed from the player's first turn in it to the first in the next, while the worker is idle.
  for (
    let last: { number: number; cpuTime: number; isTableFull: boolean } | undefined;
    costs.length < WARM_UP_HANDS + MEASURED_HANDS;
  ) {
    await playUntil(
      [page],
      "the next hand",
      async () => (await hasTurn(page)) && (await readHandNumber()) !== last?.number,
    );
    const now = {
      number: await readHandNumber(),
      cpuTime: readCpuTime(),
      isTableFull: (await page.locator(".hole:has(.card)").count()) === 6,
    };
    if (last?.isTableFull && now.isTableFull && now.number === last.number + 1) costs.push(now.cpuTime - last.cpuTime);
    last = now;
  }
  console.log(firstLoad, costs.slice(WARM_UP_HANDS).sort((a, b) => a - b)[MEASURED_HANDS >> 1]);
});

// The environment of a browser test: real hosts, bots and browser profiles, and the actions of a player.
import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getTestContext, test } from "node:test";
import { fileURLToPath } from "node:url";
import {
  type Browser,
  type BrowserContext,
  type BrowserContextOptions,
  type Locator,
  type Page,
  chromium,
} from "playwright-core";
import { executablePath } from "./chromium.ts";

const targetDirectory = process.env.CARGO_TARGET_DIR ?? fileURLToPath(new URL("../../target", import.meta.url));
export const getBuildPath = (name: string): string => join(targetDirectory, "debug", name);
const binary = process.env.CUTCARD_BIN ?? getBuildPath("cutcard");

/** Milliseconds. It is long enough that only a failure reaches it. */
const TIMEOUT = 90_000;

export const PHONE = { viewport: { width: 360, height: 640 }, isMobile: true, hasTouch: true };
export const DESKTOP = { viewport: { width: 1280, height: 760 } };

/** The name resolves to loopback, but the browser treats it as an insecure origin, like a host on a LAN. */
export const toLanUrl = (url: string): string => url.replace("127.0.0.1", "cards.test");

export function launchBrowser(): Promise<Browser> {
  const args = [
    "--host-resolver-rules=MAP cards.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
  ];
  return chromium.launch({ executablePath, args: [...args, "--disable-gpu"] });
}

/** Returns the first truthy result of `condition`. It must be called within a test. */
export async function waitUntil<T>(description: string | RegExp, condition: () => T): Promise<NonNullable<Awaited<T>>> {
  const t = getTestContext();
  assert.ok(t && "waitFor" in t, `waiting for ${description} outside a test`);
  let isFinished = false;
  const poll = async (): Promise<Awaited<T> | undefined> => {
    // `waitFor` polls again after its timeout if an attempt was in progress, which would keep the process alive.
    if (isFinished) return undefined;
    const result = await condition();
    assert.ok(result, `timed out waiting for ${description}`);
    return result;
  };
  return (await t.waitFor(poll, { timeout: TIMEOUT }).finally(() => (isFinished = true)))!;
}

export interface TestProcess extends ChildProcessWithoutNullStreams {
  text: string;
  errorText: string;
  exited: Promise<unknown[]>;
  /** Waits for `pattern` on standard output, and returns its first group. */
  waitForOutput(pattern: RegExp): Promise<string>;
}

interface Host {
  process: TestProcess;
  operator: string;
  url: string;
}

export class TestEnvironment {
  directory = mkdtempSync(join(tmpdir(), "cutcard-web-"));
  browser: Browser;
  host!: Host;
  children: TestProcess[] = [];
  profiles: BrowserContext[] = [];
  /** Uncaught errors, violations of the content security policy, and requests to third parties. */
  violations: unknown[] = [];

  constructor(browser: Browser) {
    this.browser = browser;
  }

  spawnProcess(program: string, args: string[], home = "host"): TestProcess {
    const child = spawn(program, args, {
      env: { ...process.env, CUTCARD_HOME: join(this.directory, home) },
    }) as TestProcess;
    child.text = "";
    child.errorText = "";
    child.stdout.on("data", (data) => (child.text += data));
    child.stderr.on("data", (data) => (child.errorText += data));
    child.exited = once(child, "close");
    child.waitForOutput = async (pattern) => {
      await waitUntil(pattern, () => pattern.test(child.text) || child.exitCode !== null);
      return pattern.exec(child.text)?.[1] ?? assert.fail(`${program} exited: ${child.errorText}`);
    };
    this.children.push(child);
    return child;
  }

  spawnCutcard(args: string[], home?: string): TestProcess {
    return this.spawnProcess(binary, args, home);
  }

  async runCommand(args: string[], home?: string): Promise<{ code: unknown; text: string; stderr: string }> {
    const child = this.spawnCutcard(args, home);
    const [code] = await child.exited;
    return { code, text: child.text.trim(), stderr: child.errorText };
  }

  async startHost(address = "127.0.0.1:0", ...args: string[]): Promise<Host> {
    const process = this.spawnCutcard(["serve", "--listen", address, ...args]);
    const operator = await process.waitForOutput(/(http\S+#operator=\w{64})/);
    return (this.host = { process, operator, url: new URL(operator).origin });
  }

  /** Creates a table and returns its link. Its turn timer is long, so that a slow machine times nobody out. */
  async createTable(...args: string[]): Promise<string> {
    const { url } = this.host ?? (await this.startHost());
    const defaults = Object.entries({ "--pause": "0", "--clock": "300" }).filter(([flag]) => !args.includes(flag));
    const { code, text, stderr } = await this.runCommand(["table", "new", url, ...defaults.flat(), ...args]);
    assert.equal(code, 0, stderr);
    return text;
  }

  /** Starts `play --web`, and returns the table's URL in the web client that it serves. */
  startLocalClient(link: string): Promise<string> {
    return this.spawnCutcard(["play", "--web", link, "--listen", "127.0.0.1:0"]).waitForOutput(/(http\S+)\n/);
  }

  startBot(link: string, name: string, ...args: string[]): TestProcess {
    return this.spawnCutcard(["bot", link, "--name", name, ...args], name);
  }

  /** Opens `url` in a new browser profile. */
  async openPage(
    url: string,
    device: BrowserContextOptions = DESKTOP,
    prepare?: (profile: BrowserContext) => Promise<unknown>,
  ): Promise<Page> {
    const profile = await this.browser.newContext(device);
    this.profiles.push(profile);
    profile.setDefaultTimeout(TIMEOUT);
    profile.on("weberror", (error) => this.violations.push(error.error().stack));
    profile.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && this.violations.push(line.text()));
    profile.on(
      "request",
      (request) =>
        /^(blob:)?http:..(cards\.test|127\.0\.0\.1):/.test(request.url()) || this.violations.push(request.url()),
    );
    await prepare?.(profile);
    const page = await profile.newPage();
    await page.goto(url);
    return page;
  }

  /** Opens a table under the identity that `createTable` created it with. The test controls the page's clock. */
  async openAsOwner(link: string, device?: BrowserContextOptions): Promise<Page> {
    const { text: secret } = await this.runCommand(["id", "export"]);
    const page = await this.openPage(link, device, (profile) => profile.clock.install());
    await clickButton(page, "Just watch");
    await selectMenuItem(page, "Your identity");
    await page.getByLabel("I have exported").check();
    await page.getByLabel("The line in an exported file").fill(secret);
    await Promise.all([page.waitForEvent("load"), clickButton(page, "Import")]);
    return page;
  }

  async seatPlayer(url: string, name: string, device?: BrowserContextOptions): Promise<Page> {
    const page = await this.openPage(url, device);
    await sitDown(page, name);
    return page;
  }

  async close(): Promise<void> {
    await Promise.all(this.profiles.map((profile) => profile.close()));
    this.children.forEach((child) => child.kill("SIGKILL"));
    await Promise.all(this.children.map((child) => child.exited));
    rmSync(this.directory, { recursive: true });
  }
}

let browser: Promise<Browser>;

/** Registers a test that runs in a new `TestEnvironment`, and fails on any of its `violations`. */
export function browserTest(name: string, body: (environment: TestEnvironment) => Promise<void>): void {
  if (!browser) test.after(async () => (await browser).close());
  browser ??= launchBrowser();
  test(name, async () => {
    const environment = new TestEnvironment(await browser);
    try {
      await body(environment);
      assert.deepEqual(environment.violations, []);
    } finally {
      await environment.close();
    }
  });
}

export const getButton = (page: Page | Locator, name: string): Locator =>
  page.getByRole("button", { name, exact: true });
export const clickButton = (page: Page | Locator, name: string): Promise<void> => getButton(page, name).click();

export async function sitDown(page: Page, name: string): Promise<void> {
  await page.getByLabel("Your name").fill(name);
  await clickButton(page, "Sit down");
}

export async function selectMenuItem(page: Page, item: string): Promise<void> {
  await clickButton(page, "Menu");
  await page.getByRole("dialog").getByText(item, { exact: true }).click();
}

export async function downloadFile(page: Page, label: string): Promise<{ path: string; bytes: Buffer }> {
  const [file] = await Promise.all([page.waitForEvent("download"), clickButton(page, label)]);
  return { path: await file.path(), bytes: readFileSync(await file.path()) };
}

export const readLog = (page: Page): Promise<string> =>
  page.locator(".log").evaluate((box) => [...box.children].map((line) => line.textContent).join("\n"));
export const waitForLog = (page: Page, pattern: RegExp) =>
  waitUntil(pattern, async () => (await readLog(page)).match(pattern));
export const readOwnCards = (page: Page): Promise<string[]> =>
  page.locator(".hero .card .visually-hidden").allTextContents();
export const hasTurn = (page: Page): Promise<boolean> => page.locator(".choices").isVisible();

/** If it is the turn of `page`, presses the first of `allowedKeys` that applies: by default check, call, stand pat or show. */
export async function playPassively(page: Page, allowedKeys = ["c", "d", "s", "t"]): Promise<undefined> {
  const keys = await page
    .locator(".choices button:not([data-guarded])")
    .evaluateAll((all) => all.map((each) => each.ariaKeyShortcuts));
  const key = allowedKeys.find((each) => keys.includes(each));
  if (key) await page.keyboard.press(key);
  // On a loaded machine, a page may miss the few seconds in which it can join a hand.
  else
    await page
      .locator(".action-bar > button", { hasText: "I'm back" })
      .or(page.locator(".consent", { hasText: "Keep playing?" }).locator(".primary"))
      .evaluateAll(([returnButton]: HTMLElement[]) => returnButton?.click());
}

/** Calls `playPassively` on each of `pages` until `condition` returns a truthy value. */
export function playUntil<T>(pages: Page[], description: string, condition: () => T): Promise<NonNullable<Awaited<T>>> {
  return waitUntil(description, async () => {
    const result = await condition();
    if (!result) for (const page of pages) await playPassively(page);
    return result;
  });
}

/** Seats Ann and Ben, and returns at Ann's first turn, when Ben has called at most. The test controls Ann's clock. */
export async function startHeadsUp(
  environment: TestEnvironment,
  device: BrowserContextOptions = PHONE,
): Promise<{ link: string; ann: Page; ben: Page }> {
  const link = await environment.createTable("--seats", "2");
  const ann = await environment.openPage(link, device, (profile) => profile.clock.install());
  await sitDown(ann, "Ann");
  const ben = await environment.seatPlayer(link, "Ben");
  await waitUntil(
    "Ann's turn",
    async () => (await playPassively(ben)) ?? (await playPassively(ann, [])) ?? hasTurn(ann),
  );
  return { link, ann, ben };
}

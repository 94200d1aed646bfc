// The hand history survives an upgrade from release 0.1.0.
//
// The fixture is a dump of the IndexedDB database that 0.1.0's web client wrote in two hands of heads-up hold'em. Its
// secret key was generated for that game only.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { browserTest, clickButton, downloadFile, selectMenuItem, type TestEnvironment } from "./environment.ts";
import fixture from "./fixtures/database-0.1.0.json" with { type: "json" };

type Stores = Record<string, [key: IDBValidKey, value: unknown][]>;

const legacyStores = fixture.stores as unknown as Stores;
const legacySummaries = legacyStores.recaps.map(([, json]) => JSON.parse(json as string));

/** Runs in the browser. In `json`, an object with a `base64` field stands for a byte array. */
async function restoreDatabase(json: string): Promise<void> {
  const stores: Stores = JSON.parse(json, (_, value) =>
    value?.base64 ? Uint8Array.from(atob(value.base64), (character) => character.charCodeAt(0)) : value,
  );
  const request = indexedDB.open("cutcard", 1);
  request.onupgradeneeded = () => {
    for (const [name, records] of Object.entries(stores)) {
      const store = request.result.createObjectStore(name);
      for (const [key, value] of records) store.put(value, key);
    }
  };
  await new Promise((resolve) => (request.onsuccess = resolve));
}

/** Runs in the browser. */
async function readStoredSummaries(): Promise<Record<string, unknown>[]> {
  const openRequest = indexedDB.open("cutcard", 1);
  await new Promise((resolve) => (openRequest.onsuccess = resolve));
  const request = openRequest.result.transaction("recaps").objectStore("recaps").getAll();
  await new Promise((resolve) => (request.onsuccess = resolve));
  return request.result.map((json) => JSON.parse(json));
}

/** Opens the history of the fixture's table. The host does not have that table, so all data comes from `stores`. */
async function openHistory(environment: TestEnvironment, stores: Stores): Promise<Page> {
  const { url } = await environment.startHost();
  const page = await environment.openPage(`${url}/api/host`);
  await page.evaluate(restoreDatabase, JSON.stringify(stores));
  await page.goto(`${url}/t/${fixture.table}`);
  await selectMenuItem(page, "History");
  await page.locator(".hand-row").first().waitFor();
  return page;
}

browserTest("rebuilds the awards and checks of hands that 0.1.0 stored", async (environment) => {
  const page = await openHistory(environment, legacyStores);
  assert.equal(await page.locator(".hand-row").count(), legacySummaries.length);
  for (const { number, awards, checks } of legacySummaries) {
    await page.getByRole("button", { name: `Hand ${number}` }).click();
    const replayer = page.getByRole("dialog", { name: `Hand ${number}` });
    await replayer.getByText("The forced bets are in").waitFor();
    await clickButton(replayer, "Last step");
    await replayer.getByText(awards[0].split(" (")[0]).waitFor();
    assert.equal(await replayer.locator(".awards .card-text").count(), awards.length);
    const expectedTitles = checks.map((sentence: string) => `${sentence.split(":")[0]}:`);
    assert.deepEqual(await replayer.locator(".checks b").allTextContents(), expectedTitles);
    await clickButton(replayer, "Close");
  }

  const stored = await page.evaluate(readStoredSummaries);
  assert.equal(stored.length, legacySummaries.length);
  for (const { award_lines, check_counts, ...legacyFields } of stored) {
    assert.ok(award_lines);
    assert.ok(check_counts);
    assert.deepEqual(
      legacyFields,
      legacySummaries.find(({ page }) => page === legacyFields.page),
    );
  }
  const ledger = await downloadFile(page, "Your ledger");
  assert.equal((await environment.runCommand(["verify", ledger.path])).code, 0);
});

browserTest("keeps a hand from 0.1.0 whose page or replay data is unreadable", async (environment) => {
  const [first, [secondKey]] = legacyStores.recaps;
  const damaged = JSON.stringify({ ...legacySummaries[1], script: {} });
  const page = await openHistory(environment, { ...legacyStores, pages: [], recaps: [first, [secondKey, damaged]] });
  const [secondRow, firstRow] = await page.locator(".hand-row").allTextContents();
  assert.ok(firstRow.includes(legacySummaries[0].awards[0].split(" (")[0]));
  assert.ok(secondRow.includes(legacySummaries[1].awards[0]));
});

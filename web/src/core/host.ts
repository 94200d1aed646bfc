// URLs, and the HTTP routes of a host.
import { callWorker } from "./client";
import type { Link, TableOptions } from "./messages";
import type { HostInfo, Listing } from "./types";

/** The URL of the web client's files, without a trailing slash. It is a host or a static file server. */
export const baseUrl = new URL(".", import.meta.url).href.slice(0, -1);

const MAX_ERROR_LENGTH = 300;

export function formatLink({ host, table }: Link): string {
  return `${host}/t/${table}`;
}

/** Whether `url` names the device that opens it, so that it is useless to share. */
export function isLoopback(url: string): boolean {
  return /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f.*\])\.?$/.test(new URL(url).hostname);
}

/** Returns the URL at which the web client under `base` verifies a table's ledger, or one `page` of it. */
export function buildVerifyUrl(base: string, link: Link, page?: number): string {
  return `${base}/#verify=${formatLink(link)}${page === undefined ? "" : `&page=${page}`}`;
}

/** Like `fetch`, but rejects with the server's message unless the status is a success. */
async function sendRequest(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new Error(`${new URL(url).host} cannot be reached`);
  });
  if (!response.ok) throw new Error((await response.text()).slice(0, MAX_ERROR_LENGTH) || response.statusText);
  return response;
}

function postJson(url: string, body: string, headers: Record<string, string> = {}): Promise<Response> {
  return sendRequest(url, { method: "POST", body, headers: { "content-type": "application/json", ...headers } });
}

export async function fetchHostInfo(host: string): Promise<HostInfo> {
  return (await sendRequest(`${host}/api/host`)).json();
}

/** The core derives the table's id from `options`, so the host cannot change them. */
export async function createTable(info: HostInfo, options: TableOptions, operatorToken: string): Promise<Link> {
  const { table, body } = await callWorker("buildCreateTableRequest", info.id, options);
  await postJson(`${baseUrl}/api/tables`, body, operatorToken ? { authorization: `Bearer ${operatorToken}` } : {});
  return { host: baseUrl, table };
}

/** Asks the host to run `botCount` house bots in total at the table. */
export async function requestBots(link: Link, botCount: number): Promise<void> {
  await postJson(`${formatLink(link)}/bots`, await callWorker("buildAddBotsRequest", link.table, botCount));
}

export async function fetchListings(directoryUrl: string): Promise<Listing[]> {
  const response = await sendRequest(`${directoryUrl}/api/directory/tables`);
  return callWorker("verifyListings", await response.text());
}

/** Downloads a table's ledger, or one `page` of it, without verifying it. */
export async function fetchLedger(link: Link, page?: string | null): Promise<Blob> {
  return (await sendRequest(`${formatLink(link)}/ledger${page ? `?page=${encodeURIComponent(page)}` : ""}`)).blob();
}

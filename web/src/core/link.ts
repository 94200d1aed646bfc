// Parses table links.
import type { Link } from "./messages";

export function parseLink(text: string): Link | null {
  try {
    const url = new URL(text.trim());
    const [, path, table] = /^(.*)\/t\/([0-9a-f]{64})\/?$/i.exec(url.pathname) ?? [];
    return table && /^https?:$/.test(url.protocol) ? { host: url.origin + path, table: table.toLowerCase() } : null;
  } catch {
    return null;
  }
}

/** The table in the current URL, if there is one. */
export const currentLink = parseLink(new URLSearchParams(location.hash.slice(1)).get("table") ?? location.href);

// Options that the creator of a table carries across the navigation to it.

export interface JoinOptions {
  /** The number of house bots to request once the player is seated. Session storage fixes this name. */
  bots: number;
}

export function storeJoinOptions(table: string, options: JoinOptions): void {
  sessionStorage.setItem(table, JSON.stringify(options));
}

/** Returns and removes the options for `table`, so that they apply once. */
export function takeJoinOptions(table: string): JoinOptions | null {
  const json = sessionStorage.getItem(table);
  sessionStorage.removeItem(table);
  return JSON.parse(json ?? "null");
}

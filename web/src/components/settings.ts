// The user's preferences. Local storage fixes the names of their fields.
import { useEffect, useState } from "preact/hooks";

export interface Settings {
  name: string;
  sound: boolean;
  fourColours: boolean;
  /** The token from the operator's link. */
  operator: string;
  /** The tables at which this browser has sat, newest first. */
  recent: { url: string; title: string }[];
}

const STORAGE_KEY = "cutcard";
const listeners = new Set<(settings: Settings) => void>();

export function readSettings(): Settings {
  const defaults: Settings = { name: "", sound: true, fourColours: false, operator: "", recent: [] };
  return { ...defaults, ...JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}") };
}

export function updateSettings(changes: Partial<Settings>): void {
  const changed = { ...readSettings(), ...changes };
  localStorage.setItem(STORAGE_KEY, JSON.stringify(changed));
  listeners.forEach((listener) => listener(changed));
}

export function useSettings(): Settings {
  const [current, setCurrent] = useState(readSettings);
  useEffect(() => {
    listeners.add(setCurrent);
    return () => listeners.delete(setCurrent);
  }, []);
  return current;
}

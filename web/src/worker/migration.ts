// Upgrades the hand summaries that release 0.1.0 stored, in which awards and checks are only sentences.
import * as core from "glue";
import type { Bytes } from "../core/messages";
import type { HandDetails, HandSummary } from "../core/types";

export type LegacyHandSummary = Omit<HandSummary, keyof HandDetails>;

export function isCurrentSummary(summary: HandSummary | LegacyHandSummary): summary is HandSummary {
  return "award_lines" in summary;
}

/** Adds the details, rebuilt from the hand's actions and its stored page. Returns `null` if the core cannot replay it. */
export function migrateSummary(legacy: LegacyHandSummary, pageFrame?: Bytes): HandSummary | null {
  try {
    const details: HandDetails = JSON.parse(core.rebuildHandDetails(JSON.stringify(legacy.script), pageFrame));
    return { ...legacy, ...details };
  } catch {
    return null;
  }
}

/** Keeps a hand that cannot be migrated in the history, with its stored sentences as plain text. */
export function buildFallbackSummary(legacy: LegacyHandSummary): HandSummary {
  return { ...legacy, award_lines: legacy.awards.map((value) => [{ type: "text", value }]), check_counts: [] };
}

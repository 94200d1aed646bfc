// Finds Chromium: in CUTCARD_CHROMIUM, or on PATH. Run as a program, it fails if there is none.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const onPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((directory) => NAMES.map((name) => join(directory, name)));

export const executablePath = process.env.CUTCARD_CHROMIUM ?? onPath.find(existsSync);

if (!executablePath) throw new Error("put Chromium on PATH, or name it in CUTCARD_CHROMIUM");

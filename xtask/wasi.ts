// Runs a WebAssembly test binary under Node, as cargo's runner.

import { readFileSync } from "node:fs";
import process from "node:process";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args });
const { instance } = await WebAssembly.instantiate(
  readFileSync(args[0]),
  wasi.getImportObject() as WebAssembly.Imports,
);
process.exitCode = wasi.start(instance);

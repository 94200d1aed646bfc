#!/usr/bin/env node
// npm's `solc` behind the two calls that forge makes to a native compiler.
const solc = require("solc");

if (process.argv.includes("--version")) {
  const version = solc.version().replace(".Emscripten.clang", "");
  console.log(`solc, the solidity compiler commandline interface\nVersion: ${version}`);
} else if (process.argv.includes("--standard-json")) {
  require("node:stream/consumers")
    .text(process.stdin)
    .then((input) => process.stdout.write(solc.compile(input)));
} else {
  console.error("expected --version or --standard-json");
  process.exitCode = 2;
}

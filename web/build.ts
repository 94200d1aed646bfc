// Bundles the web client around the core that `cargo xtask web` has compiled into target/glue.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipAsync } from "@gfx/zopfli";
import { build } from "esbuild";

const outdir = "../crates/host/page";

await build({
  entryPoints: {
    app: "src/main.tsx",
    worker: "src/worker/main.ts",
    wallet: "src/wallet/main.ts",
    style: "src/style/main.css",
    index: "src/index.html",
    icon: "src/icon.svg",
  },
  alias: { glue: "../target/glue/core.js", "wallet-glue": "../target/glue/wallet.js" },
  loader: { ".html": "copy", ".svg": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox115", "safari16.4"],
  banner: {
    js: "/* Cutcard: MIT OR Apache-2.0. With Preact (Jason Miller) and uqr (Anthony Fu, Project Nayuki): MIT. With idb (Jake Archibald): ISC. */",
  },
  outdir,
});

/** Zopfli writes ordinary gzip, about 6% smaller than zlib's. A `blocksplittingmax` of 0 means no limit. */
async function compressFile(inputPath: string, outputName: string): Promise<void> {
  writeFileSync(
    `${outdir}/${outputName}`,
    await gzipAsync(readFileSync(inputPath), { numiterations: 15, blocksplittingmax: 0 }),
  );
}

for (const name of ["app.js", "worker.js", "wallet.js", "style.css"])
  await compressFile(`${outdir}/${name}`, `${name}.gz`);
// The web client decompresses these, so they are small on any static server. A server might decompress a file named .gz itself.
for (const name of ["core", "wallet"]) await compressFile(`../target/glue/${name}_bg.wasm`, `${name}.wasm.gzip`);

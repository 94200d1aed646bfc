/** Fetches a gzipped WebAssembly module of the bundle, and decompresses it as it arrives. */
export async function fetchWasmModule(fileName: string): Promise<Response> {
  const { ok, body } = await fetch(new URL(fileName, import.meta.url));
  if (!ok || !body) throw new Error(`the server did not provide ${fileName}`);
  const bytes = body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(bytes, { headers: { "content-type": "application/wasm" } });
}

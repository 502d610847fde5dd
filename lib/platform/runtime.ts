// Everything that lib/training, lib/neural and lib/models need from Node. The `browser` field of
// package.json makes a bundler replace this module with runtime.browser.ts.
import type { Hash } from "node:crypto";

export { existsSync } from "node:fs";
export { readFile, stat } from "node:fs/promises";
export { writeAtomically } from "./atomic-file";
export { getCpuSeconds } from "./cpu-time";
export { allocateCheckpointSlot, runWithCheckpoints } from "./job-context";
export { loadNative, startWasmRuntime } from "./tensorflow-backends";

// node:crypto and node:zlib are loaded on first use, to keep the import of `treelab/models` fast.
export function createSha256(): Hash {
  return process.getBuiltinModule("node:crypto").createHash("sha256");
}

/** Strings are encoded as UTF-8. */
export function concatBytes(chunks: readonly (string | Uint8Array)[]): Uint8Array {
  return Buffer.concat(chunks.map((item) => (typeof item === "string" ? Buffer.from(item) : item)));
}

export function compressGzip(bytes: Uint8Array): Uint8Array {
  return process.getBuiltinModule("node:zlib").gzipSync(bytes, { level: 1 });
}

/** Throws if the checksum does not match, or the content exceeds `byteCount`. */
export function decompressGzip(bytes: Uint8Array, byteCount: number): Uint8Array {
  return process.getBuiltinModule("node:zlib").gunzipSync(bytes, { maxOutputLength: byteCount });
}

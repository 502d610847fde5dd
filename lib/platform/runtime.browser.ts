// The browser's replacement for runtime.ts: no files, jobs or native backend.
import { gunzipSync, gzipSync, strToU8, ZipPassThrough } from "fflate";
import sum from "lodash/sum";
import type * as NodeRuntime from "./runtime";

function rejectPath(path: unknown): never {
  throw new Error(
    `Cannot access ${path}: a browser has no file system. Use toBytes() and loadModel(bytes).`,
  );
}

function rejectCheckpoint(): never {
  throw new Error("checkpoint is not supported in a browser, which has no file system.");
}

const runtime: typeof NodeRuntime = {
  createSha256: rejectCheckpoint,
  existsSync: rejectPath,
  readFile: rejectPath,
  stat: rejectPath,
  writeAtomically: rejectPath,
  // A page cannot measure CPU time, so this is elapsed time.
  getCpuSeconds: () => performance.now() / 1000,
  allocateCheckpointSlot: () => undefined,
  runWithCheckpoints: (_, callback) => callback(),
  loadNative: () => false,
  async startWasmRuntime(start) {
    if (await start()) return true;
    throw new Error(
      "TensorFlow.js could not load its .wasm file. In a browser, serve the .wasm files of " +
        "@tensorflow/tfjs-backend-wasm/dist beside the page, or run neural models in Node.",
    );
  },
  concatBytes(chunks) {
    const arrays = chunks.map((item) => (typeof item === "string" ? strToU8(item) : item));
    const bytes = new Uint8Array(sum(arrays.map(({ length }) => length)));
    arrays.reduce((offset, array) => (bytes.set(array, offset), offset + array.length), 0);
    return bytes;
  },
  compressGzip: (bytes) => gzipSync(bytes, { level: 1, mtime: 0 }),
  decompressGzip(bytes, byteCount) {
    const content = gunzipSync(bytes, { out: new Uint8Array(byteCount) });
    // fflate ignores gzip's CRC-32, and exposes that checksum only on a ZIP entry.
    const entry = Object.assign(new ZipPassThrough(""), { ondata() {} });
    entry.push(content, true);
    const expected = new DataView(bytes.buffer).getInt32(bytes.byteOffset + bytes.length - 8, true);
    if ((entry.crc | 0) !== expected) throw new Error("The gzip checksum does not match.");
    return content;
  },
};

export = runtime;

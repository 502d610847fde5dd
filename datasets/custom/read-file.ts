import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { gunzipSync } from "node:zlib";

/** Slightly below V8's maximum string length. */
export const MAX_FILE_BYTES = 500e6;

/** Returns the bytes of a user's file, decompressed if its name ends in `.gz`. */
export async function readUserFile(path: string, maxBytes = MAX_FILE_BYTES): Promise<Buffer> {
  const limit = `${maxBytes / 1e6} MB`;
  const sizeError = new RangeError(`${path} exceeds the limit of ${limit} for one file. Split it.`);
  if ((await stat(path)).size > maxBytes) throw sizeError;
  // A pipe has no size, so the read is bounded too.
  const stream = createReadStream(path, { end: maxBytes, highWaterMark: 2 ** 20 });
  const bytes = Buffer.concat(await stream.toArray());
  if (bytes.length > maxBytes) throw sizeError;
  if (!/\.gz$/i.test(path)) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: maxBytes });
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw sizeError;
    throw new Error(`${path} is a truncated or invalid gzip file.`, { cause });
  }
}

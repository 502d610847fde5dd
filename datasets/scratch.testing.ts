import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";

/** A directory of files for one test: its working directory, with an empty cache and mirror. */
export function createScratchDirectory(files: Record<string, string | Uint8Array> = {}) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "treelab test (1) ")));
  const write = (name: string, content: string | Uint8Array) => {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  vi.stubEnv("TREELAB_WORKING_DIRECTORY", directory);
  vi.stubEnv("TREELAB_CACHE", join(directory, ".cache"));
  vi.stubEnv("TREELAB_MIRROR", join(directory, ".mirror"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  });
  return { directory, write, path: (...names: string[]) => join(directory, ...names) };
}

/** One-word CoNLL-U sentences. */
export function formatOneWordSentences(...forms: string[]) {
  return forms.map((form) => `1\t${form}\t_\tX\t_\t_\t0\troot\t_\t_\n\n`).join("");
}

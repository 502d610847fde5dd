import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createScratchDirectory } from "../../datasets/scratch.testing";
import { writeAtomically } from "./atomic-file";

/** Runs `script` on the built module, in a process whose renames fail while `getErrorCode` returns a code. */
function runWithFailingRenames(directory, getErrorCode, script) {
  const setup = `
    const fs = require("fs");
    const { renameSync } = fs;
    let attemptCount = 0;
    fs.renameSync = (source, destination) => {
      const code = (${getErrorCode})(attemptCount++);
      if (code) throw Object.assign(new Error(code), { code });
      renameSync(source, destination);
    };
    fs.promises.rename = async (source, destination) => fs.renameSync(source, destination);
    fs.rename = require("util").callbackify(fs.promises.rename);
    const { renameWithRetrySync, writeAtomically } = require("../../dist/lib/platform/atomic-file");
    process.chdir(${JSON.stringify(directory)});`;
  return execFileSync(process.execPath, ["--eval", setup + script], {
    cwd: __dirname,
    encoding: "utf8",
  });
}

test.each(['writeAtomically("target", "new")', 'renameWithRetrySync("source", "target")'])(
  "%s is retried after EPERM, EBUSY and EACCES",
  (script) => {
    const { path } = createScratchDirectory({ source: "new", target: "old" });
    runWithFailingRenames(path(), (index) => ["EPERM", "EBUSY", "EACCES"][index], script);
    expect(readFileSync(path("target"), "utf8")).toBe("new");
  },
);

test("a rename that keeps failing ends with one line, and the old file is intact", () => {
  const { path } = createScratchDirectory({ target: "old" });
  const script = 'writeAtomically("target", "new").catch((error) => console.log(error.message))';
  expect(runWithFailingRenames(path(), () => "EPERM", script)).toBe("Cannot write target: EPERM\n");
  expect([readdirSync(path()), readFileSync(path("target"), "utf8")]).toEqual([["target"], "old"]);
});

test("a failed write names the destination, and not the temporary file", async () => {
  const { path } = createScratchDirectory({ "target/file": "" });
  const error = await writeAtomically(path("target"), "new").catch((thrown) => thrown);
  expect(error.message).toContain(`Cannot write ${path("target")}: ${error.code}`);
  expect(error.message).not.toMatch(/\.part|\n/);
});

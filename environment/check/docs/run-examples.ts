// The process that runs instrumented examples, one after another, and writes each problem as a
// line on descriptor 3. They share it because loading the library takes longer than most of them.
import { readFileSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { runInThisContext } from "node:vm";
import cloneDeepWith from "lodash/cloneDeepWith";
import isEqual from "lodash/isEqual";
import round from "lodash/round";

export interface Runnable {
  root: string;
  script: string;
  /** The location to report for an error in its imports. */
  location: string;
}

/** The precision of a comment with no decimals, which tolerates rounding error. */
const EXACT_DECIMALS = 9;

let location = "";

function reportProblem(problem: unknown): void {
  writeSync(3, `${location}: ${problem}\n`);
}

/** Numbers must agree to as many decimals as the comment shows. */
function checkValue(value: unknown, expected: string): void {
  const digitCounts = expected.match(/(?<=\d\.)\d+/g)?.map((digits) => digits.length);
  const decimals = Math.max(...(digitCounts ?? [EXACT_DECIMALS]));
  const rounded = cloneDeepWith(value, (item) =>
    typeof item === "number" ? round(item, decimals) : undefined,
  );
  if (isEqual(rounded, runInThisContext(`(${expected})`))) return;
  reportProblem(
    `The value is ${inspect(rounded, { depth: null, breakLength: Infinity, compact: true })}, not ${expected}.`,
  );
}

async function runExamples(examples: Runnable[]): Promise<void> {
  const reportEnd = (): void => reportProblem("The examples ended here, and the rest did not run.");
  process.on("exit", reportEnd).on("uncaughtException", reportProblem);
  for (const example of examples) {
    location = example.location;
    process.chdir(dirname(example.script));
    process.env.TREELAB_WORKING_DIRECTORY = example.root;
    await import(pathToFileURL(example.script).href).catch(reportProblem);
  }
  process.off("exit", reportEnd);
}

Object.assign(globalThis, {
  $example: { checkValue, setLocation: (next: string) => (location = next) },
});
void runExamples(JSON.parse(readFileSync(process.argv[2], "utf8")));

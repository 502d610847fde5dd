import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { train } from "../training/loop";
import { type JobContext, loadTreebank } from "../study";

const getScratchPath = (name: string) => join(process.env.TREELAB_WORKING_DIRECTORY!, name);

/** Appends `line` to the log, and returns the number of times that it now occurs there. */
function appendLog(line: string) {
  appendFileSync(getScratchPath("log"), `${line}\n`);
  return readFileSync(getScratchPath("log"), "utf8")
    .split("\n")
    .filter((other) => other === line).length;
}

async function waitForFile(file: string) {
  while (!existsSync(getScratchPath(file))) await sleep(20);
}

interface WalkSettings {
  name: string;
  /** The process is killed the first time that it reaches each of these epochs. */
  crashEpochs?: number[];
  /** This epoch blocks until the file "proceed" exists. */
  waitEpoch?: number;
  bytes?: number;
}

export async function trainWalk(
  { name, crashEpochs = [], waitEpoch, bytes = 0 }: WalkSettings,
  { report }: JobContext,
) {
  const seenEpochs = [];
  const position = await train(
    {
      kind: "walk",
      epochs: 5,
      inputs: () => null,
      start: () => ({ position: 0, padding: new Uint8Array() }),
      async epoch(state, { epoch, random }) {
        if (appendLog(`${name} ${epoch}`) === 1 && crashEpochs.includes(epoch))
          process.kill(process.pid, 9);
        if (epoch === waitEpoch) await waitForFile("proceed");
        const padding = Uint8Array.from({ length: epoch * bytes }, () => 256 * random.uniform());
        Object.assign(state, { position: state.position + random.normal(), padding });
        return {};
      },
      finish: ({ position }) => position,
    },
    { checkpointSeconds: 0, onProgress: ({ epoch }) => report({ epoch: seenEpochs.push(epoch) }) },
  );
  return { rows: [{ position, seenEpochs }], model: Buffer.from(name) };
}

/** Loads a treebank that is not in its trainer's `inputs`, as a custom loss might. */
export async function trainWalkAfterReading(
  settings: WalkSettings & { file: string },
  context: JobContext,
) {
  await loadTreebank(settings.file);
  return trainWalk(settings, context);
}

export async function followUp({ run }: { run: number }, { need }: JobContext) {
  appendLog(`followUp ${run}`);
  const { rows, model } = await need(trainWalk, { name: "base", waitEpoch: 2 });
  return { position: rows[0].position + run, base: String(model) };
}

export function failJob({ mode }: { mode: string }) {
  const attempt = appendLog(mode);
  console.log(`stdout of attempt ${attempt}`);
  if (mode === "always throws" || (mode === "throws once" && attempt === 1)) throw new Error("No.");
  if (mode === "always exits") process.exit(0);
  return { attempt };
}

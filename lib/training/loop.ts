import { Random, type RandomState, seededRandom } from "../math/random";
import { yieldToEventLoop } from "../platform/event-loop";
import { allocateCheckpointSlot, getCpuSeconds, runWithCheckpoints } from "../platform/runtime";
import { assertInteger } from "../validation/numbers";
import * as option from "../validation/schema";
import { createFileCheckpoint, createJobCheckpoint } from "./checkpoint";

/** One entry of a model's history: the metrics, the epoch from 1, and the cumulative CPU time. */
export type Epoch<Metrics = Record<string, number>> = Metrics & {
  epoch: number;
  cpuSeconds: number;
};

/** The options of every trainer. Spread it into the trainer's schema. */
export const TRAINING_SCHEMA = {
  /** Default 1. */
  seed: option.number().default(1),
  onProgress: option.callback<(epoch: never) => void>(),
  signal: option.unchecked<AbortSignal>(),
  /**
   * The path of a checkpoint file. Training again with the same path resumes from it exactly.
   * In a sweep's job the state is kept in the cache by default, and `false` turns that off.
   */
  checkpoint: option
    .unchecked<string | false>()
    .check((path) => path === false || typeof path === "string", "a path or false"),
  /** The minimum time between checkpoints. Default 10, or longer if writing one is slow. */
  checkpointSeconds: option.number((seconds) => seconds >= 0, "0 or more"),
};

export interface TrainingOptions<Metrics = Record<string, number>> extends option.Options<
  typeof TRAINING_SCHEMA
> {
  /** Called after each epoch. In a job, pass `context.report`. */
  onProgress?: (epoch: Epoch<Metrics>) => void;
}

export interface EpochContext {
  /** From 1. */
  epoch: number;
  /** The only source of randomness: the loop saves it with the state. */
  random: Random;
  /** Await this between the batches of a long epoch, so that `signal` can abort it. */
  pause(): Promise<void> | undefined;
}

export interface Trainer<State, Model, Metrics = Record<string, number>> {
  /** Names the model in errors and checkpoints. */
  kind: string;
  /** The maximum number of epochs. */
  epochs: number;
  /**
   * The data and settings, as plain data, without `epochs` if more of them simply continue the
   * run. A checkpoint made from other inputs is rejected. Called only when checkpointing.
   */
  inputs(): unknown;
  /** Everything that changes during training, including the optimizer, as plain data. */
  start(random: Random): State | Promise<State>;
  /** Updates `state` in place, and returns the metrics for the history, such as `{ loss }`. */
  epoch(state: State, context: EpochContext): Metrics | Promise<Metrics>;
  /** Whether to stop before `epochs`. */
  converged?(state: State, history: Epoch<Metrics>[]): boolean;
  finish(state: State, history: Epoch<Metrics>[]): Model | Promise<Model>;
}

interface Run<State, Metrics> {
  state: State;
  random: RandomState;
  history: Epoch<Metrics>[];
}

const YIELD_INTERVAL_MILLISECONDS = 50;
const DEFAULT_CHECKPOINT_SECONDS = 10;
/** By default, the interval between checkpoints is at least this multiple of the write time. */
const MIN_INTERVAL_PER_WRITE = 20;

/** Runs `trainer`. `options` may also contain the options of the trainer itself. */
export async function train<State, Model, Metrics extends object>(
  trainer: Trainer<State, Model, Metrics>,
  options: TrainingOptions<Metrics> = {},
): Promise<Model> {
  const settings = option.resolveOptions(TRAINING_SCHEMA, options);
  const { seed, signal, checkpointSeconds } = settings;
  const { kind, epochs } = trainer;
  assertInteger({ epochs }, { min: 0 });
  signal?.throwIfAborted();

  const slot = allocateCheckpointSlot();
  // A resumed run skips stages, so the nested trainings of each stage are numbered separately.
  const runStage = <Value>(name: string | number, task: () => Value): Value =>
    slot ? runWithCheckpoints({ ...slot, name: `${slot.name}/${name}` }, task) : task();
  const jobSlot = settings.checkpoint === undefined ? slot : undefined;
  const identity = { kind, epochs, seed, inputs: () => trainer.inputs() };
  const checkpoint = settings.checkpoint
    ? createFileCheckpoint<Run<State, Metrics>>(settings.checkpoint, identity)
    : jobSlot && createJobCheckpoint<Run<State, Metrics>>(jobSlot, identity);

  let run = await checkpoint?.read();
  const clock = slot?.store ?? { extraSeconds: 0 };
  const startSeconds = getCpuSeconds() + clock.extraSeconds;
  clock.extraSeconds += run?.history.at(-1)?.cpuSeconds ?? 0;
  const interval = 1000 * (checkpointSeconds ?? DEFAULT_CHECKPOINT_SECONDS);
  let nextSaveTime = performance.now() + interval;
  // In a job, a training that ends before its first checkpoint writes none.
  let shouldSaveAtEnd = !jobSlot || !!run;
  const random = run ? new Random(run.random) : seededRandom(seed);
  run ??= {
    state: await runStage("start", () => trainer.start(random)),
    random: random.state,
    history: [],
  };
  const { state, history } = run;
  // A job resumes implicitly, so its callback must also receive the restored epochs.
  if (jobSlot) for (const epoch of history) options.onProgress?.(epoch);

  async function saveCheckpoint(): Promise<void> {
    const [cpuSecondsBefore, timeBefore] = [getCpuSeconds(), performance.now()];
    await checkpoint!.write(run!);
    clock.extraSeconds -= getCpuSeconds() - cpuSecondsBefore;
    const now = performance.now();
    const factor = checkpointSeconds === undefined ? MIN_INTERVAL_PER_WRITE : 0;
    nextSaveTime = now + Math.max(interval, factor * (now - timeBefore));
    shouldSaveAtEnd = true;
  }

  const pause = createPauseFunction(signal);
  const shouldStop = (): boolean =>
    history.length >= epochs || (history.length > 0 && !!trainer.converged?.(state, history));

  for (let isFinished = shouldStop(); !isFinished;) {
    const epoch = history.length + 1;
    const metrics = await runStage(epoch, () => trainer.epoch(state, { epoch, random, pause }));
    const invalidMetric = Object.entries(metrics).find(([, value]) => Number.isNaN(value))?.[0];
    if (invalidMetric) {
      throw new Error(
        `${invalidMetric} is NaN at epoch ${epoch} of the ${kind} model. ` +
          "Reduce the learning rate, or check custom functions for NaN.",
      );
    }
    const cpuSeconds = getCpuSeconds() + clock.extraSeconds - startSeconds;
    history.push({ epoch, ...metrics, cpuSeconds });
    options.onProgress?.(history[epoch - 1]);
    isFinished = shouldStop();
    const isSaveDue = (isFinished && shouldSaveAtEnd) || performance.now() >= nextSaveTime;
    if (checkpoint && isSaveDue) await saveCheckpoint();
    await pause();
  }
  return runStage("finish", () => trainer.finish(state, history));
}

/** The function yields to the event loop at most once per interval, so short epochs stay fast. */
function createPauseFunction(signal?: AbortSignal): EpochContext["pause"] {
  let lastYieldTime = performance.now();
  return () => {
    signal?.throwIfAborted();
    if (performance.now() - lastYieldTime < YIELD_INTERVAL_MILLISECONDS) return undefined;
    return yieldToEventLoop().then(() => {
      lastYieldTime = performance.now();
      signal?.throwIfAborted();
    });
  };
}

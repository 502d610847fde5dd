import { describe, expect, test } from "vitest";
import { createScratchDirectory } from "../../datasets/scratch.testing";
import { runWithCheckpoints } from "../platform/job-context";
import { train } from "./loop";

/** A random walk, so that any error in the state or the generator changes the result. */
function createWalk(overrides = {}) {
  return {
    kind: "walk",
    epochs: 6,
    inputs: () => "data",
    start: (random) => ({ position: Float64Array.of(random.normal()) }),
    epoch: ({ position }, { random }) => ({ loss: (position[0] += random.normal()) }),
    finish: ({ position }, history) => ({ position, losses: history.map(({ loss }) => loss) }),
    ...overrides,
  };
}

test("the seed determines the result, and each epoch is reported", async () => {
  const reported = [];
  const model = await train(createWalk(), { onProgress: (epoch) => reported.push(epoch) });
  expect(await train(createWalk(), { seed: 1 })).toEqual(model);
  expect(await train(createWalk(), { seed: 2 })).not.toEqual(model);
  expect(reported.map(({ epoch, loss }) => [epoch, loss])).toEqual(
    model.losses.map((loss, i) => [i + 1, loss]),
  );
  expect(reported[5].cpuSeconds).toBeGreaterThanOrEqual(reported[0].cpuSeconds);
});

test("a trainer can stop early, or run no epochs", async () => {
  expect(
    (await train(createWalk({ converged: (_, history) => history.length === 2 }))).losses,
  ).toHaveLength(2);
  expect((await train(createWalk({ epochs: 0 }))).losses).toEqual([]);
  await expect(train(createWalk({ epochs: 1.5 }))).rejects.toThrow("an integer");
});

test.each([
  [{ seed: "1" }, 'seed must be a finite number, got "1".'],
  [{ onProgress: true }, "onProgress must be a function"],
  [{ checkpoint: true }, "checkpoint must be a path or false"],
  [{ checkpointSeconds: -1 }, "checkpointSeconds must be 0 or more"],
])("%j is rejected before training starts", async (options, message) => {
  const trainer = createWalk({ start: () => expect.unreachable() });
  await expect(train(trainer, options)).rejects.toThrow(message);
});

test("a trainer can pass its own options on to train", async () => {
  expect(await train(createWalk(), { learningRate: 1 })).toEqual(await train(createWalk()));
});

test("an interrupted training resumes exactly, without repeating an epoch", async () => {
  const checkpoint = createScratchDirectory().path("checkpoint");
  const controller = new AbortController();
  const onProgress = ({ epoch }) => epoch === 4 && controller.abort();
  await expect(
    train(createWalk(), {
      checkpoint,
      checkpointSeconds: 0,
      signal: controller.signal,
      onProgress,
    }),
  ).rejects.toThrow(/abort/);
  const epochs = [];
  const resumed = await train(createWalk(), {
    checkpoint,
    onProgress: ({ epoch }) => epochs.push(epoch),
  });
  expect(epochs).toEqual([5, 6]);
  expect(resumed).toEqual(await train(createWalk()));
  expect(await train(createWalk({ epochs: 9 }), { checkpoint })).toEqual(
    await train(createWalk({ epochs: 9 })),
  );
});

test("a checkpoint of another run is rejected", async () => {
  const checkpoint = createScratchDirectory().path("checkpoint");
  await train(createWalk(), { checkpoint });
  await expect(train(createWalk(), { checkpoint, seed: 2 })).rejects.toThrow(
    "other data, settings or seed",
  );
  await expect(train(createWalk({ inputs: () => "more" }), { checkpoint })).rejects.toThrow(
    "other data",
  );
  await expect(train(createWalk({ kind: "run" }), { checkpoint })).rejects.toThrow(
    "not a run checkpoint",
  );
  await expect(train(createWalk({ epochs: 2 }), { checkpoint })).rejects.toThrow("past 2");
});

test("a timer can abort endless short epochs, and one endless epoch", async () => {
  const short = createWalk({ epochs: 1e9 });
  await expect(train(short, { signal: AbortSignal.timeout(10) })).rejects.toThrow(/timeout/);
  const long = createWalk({
    async epoch(_, { pause }) {
      for (;;) await pause();
    },
  });
  await expect(train(long, { signal: AbortSignal.timeout(10) })).rejects.toThrow(/timeout/);
});

test("a NaN loss stops training, naming the epoch", async () => {
  const diverging = createWalk({ epoch: (_, { epoch }) => ({ loss: epoch === 3 ? NaN : 1 }) });
  await expect(train(diverging)).rejects.toThrow("loss is NaN at epoch 3");
});

describe("in a job", () => {
  const EVERY_EPOCH = { checkpointSeconds: 0 };

  /** Runs `job` on the checkpoints in `files`, and stops it after `writeCount` writes. */
  function runJob(job, files = new Map(), writeCount = Infinity) {
    const store = {
      extraSeconds: 0,
      read: async (name) => files.get(name),
      async write(name, bytes) {
        files.set(name, bytes);
        if (--writeCount === 0) throw new Error("killed");
      },
    };
    return runWithCheckpoints({ store, name: "" }, job);
  }

  test("similar trainings, nested or sequential, each resume from their own checkpoint", async () => {
    let epochs = 0;
    const createScaledWalk = (scale, overrides) =>
      createWalk({
        epochs: 2,
        epoch({ position }, { random }) {
          epochs++;
          return { loss: (position[0] += scale * random.normal()) };
        },
        ...overrides,
      });
    async function job() {
      const reported = [];
      const options = { ...EVERY_EPOCH, onProgress: ({ loss }) => reported.push(loss) };
      for (const scale of [1, 2]) {
        const start = async () => ({
          position: (await train(createScaledWalk(10 * scale), EVERY_EPOCH)).position,
        });
        reported.push(await train(createScaledWalk(scale, { start }), options));
      }
      return reported;
    }
    const expected = await job();
    for (let writeCount = 1; writeCount <= 8; writeCount++) {
      const files = new Map();
      epochs = 0;
      await expect(runJob(job, files, writeCount)).rejects.toThrow("killed");
      expect(await runJob(job, files)).toEqual(expected);
      expect(epochs).toBe(8);
    }
  });

  test.each([
    ["is damaged", (bytes) => bytes.subarray(0, -5), "data"],
    ["is from other data", (bytes) => bytes, "new data"],
  ])("a checkpoint that %s is ignored", async (_, change, data) => {
    const files = new Map();
    const stale = createWalk({ start: () => ({ position: Float64Array.of(100) }) });
    await runJob(() => train(stale, EVERY_EPOCH), files);
    for (const [name, bytes] of files) files.set(name, change(bytes));
    const fresh = createWalk({ inputs: () => data });
    expect(await runJob(() => train(fresh, EVERY_EPOCH), files)).toEqual(await train(fresh));
  });

  test("a short training, or one that opts out, neither hashes its data nor writes", async () => {
    const files = new Map();
    const trainer = createWalk({ inputs: () => expect.unreachable() });
    await runJob(() => train(trainer, { checkpointSeconds: 3600 }), files);
    await runJob(() => train(trainer, { ...EVERY_EPOCH, checkpoint: false }), files);
    expect(files.size).toBe(0);
  });
});

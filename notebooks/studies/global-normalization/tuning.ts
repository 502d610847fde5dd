// Selects the learning rate of each configuration on development data.
import { compact, pick } from "lodash";
import type { Source } from "../shared/splits";
import { searchLearningRates } from "../shared/tuning";
import { getBudget, type Task } from "./data";
import { type Result, type Run, trainAndEvaluate } from "./jobs";

/** Multipliers of the grid. A baseline is not pretrained, so it needs larger learning rates. */
const BASELINE_MULTIPLIERS = { Tagging: 25, Parsing: 5, Compression: 5 };
/** Indexed by `layers` − 1. Fewer trainable layers need larger learning rates. */
const LAYER_MULTIPLIERS = [6.25, 2.5, 1, 1];

const CONFIGURATIONS: (Partial<Run> & { task: Task })[] = [
  ...(["Tagging", "Parsing", "Compression"] as const).flatMap((task) =>
    (["Local", "Global", "Baseline"] as const).map((training) => ({ task, training })),
  ),
  { task: "Parsing", loss: "Hinge" },
  { task: "Parsing", layers: 1 },
  { task: "Parsing", layers: 2 },
  { task: "Parsing", layers: 3 },
  { task: "Parsing", loss: "Hinge", layers: 1 },
  { task: "Parsing", update: "max-violation" },
  { task: "Parsing", update: "restart" },
];

/** The development score of one configuration at one learning rate. */
export type Trial = Pick<Run & Result, "task" | "training" | "learningRate" | "devScore"> & {
  configuration: string;
  /** Whether it is a global parser that differs from the paper's. */
  isVariant: boolean;
};

const getKey = (run: Run): string =>
  JSON.stringify(pick(run, "task", "training", "loss", "update", "layers"));

function toTrial(row: Run & Result): Trial {
  const { training, loss, update, layers } = row;
  const differences = compact([
    loss === "Hinge" && "hinge",
    layers < 4 && `${layers} of 4 layers`,
    update !== "early" && update,
  ]);
  return {
    ...pick(row, "task", "training", "learningRate", "devScore"),
    configuration: training === "Baseline" ? row.system : [training, ...differences].join(", "),
    isVariant: differences.length > 0,
  };
}

/** `createRun` returns the paper's global run with `overrides`, at its selected learning rate. */
export async function tuneLearningRates(
  main: Source,
  news: Source,
): Promise<{ trials: Trial[]; createRun(task: Task, overrides?: Partial<Run>): Run }> {
  const createUntunedRun = (task: Task, overrides: Partial<Run> = {}): Run => ({
    task,
    data: task === "Compression" ? news : main,
    seed: 1,
    lookahead: 4,
    training: "Global",
    learningRate: 0,
    loss: "CRF",
    update: "early",
    layers: 4,
    ...overrides,
  });
  const { learningRates } = getBudget();
  const grid = CONFIGURATIONS.flatMap((configuration) => {
    const run = createUntunedRun(configuration.task, configuration);
    const isBaseline = run.training === "Baseline";
    const factor = isBaseline ? BASELINE_MULTIPLIERS[run.task] : LAYER_MULTIPLIERS[run.layers - 1];
    return learningRates.map((rate) => ({ ...run, learningRate: factor * rate }));
  });
  const growthFactor = learningRates.length > 2 ? 2.5 : undefined;
  const options = { label: "Tuning", getKey, metric: "devScore", growthFactor };
  const { best, rows } = await searchLearningRates(trainAndEvaluate, grid, options);
  return {
    trials: rows.filter(({ system }) => system !== "Local, greedy").map(toTrial),
    createRun(task, overrides) {
      const run = createUntunedRun(task, overrides);
      return { ...run, learningRate: best[getKey(run)].learningRate };
    },
  };
}

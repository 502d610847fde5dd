// Selects the learning rate and regularization of each objective and model on development data.
import { filter, findLast, orderBy, pick } from "lodash";
import type { Source } from "../shared/splits";
import { searchLearningRates } from "../shared/tuning";
import { getBudget } from "./data";
import { type Hyperparameters, type Objective, type Result, type Run } from "./jobs";
import { trainAndEvaluate } from "./jobs";

export type Trial = Hyperparameters & { objective: Objective; model: string; devUas: number };

const DEFAULTS = { factors: "Both", inference: "bp", K: 4, projective: true, seed: 1 } as const;

/** The models that are tuned, and compared across languages. */
export function listTunedModels(): Partial<Run>[] {
  return [{ factors: "Unary" }, ...getBudget().tunedIterations.map((K) => ({ K }))];
}

/** The name of the tuned model whose hyperparameters a run uses: the nearest K at or below its own. */
export function getModelName({ factors, K = DEFAULTS.K }: Partial<Run>): string {
  if (factors === "Unary") return "First order";
  return `K = ${findLast(getBudget().tunedIterations, (tunedK) => tunedK <= K)}`;
}

/** The learning rate with the second-highest development UAS. */
export function getSecondBestRate(trials: Trial[], objective: Objective, K: number): number {
  const candidates = filter(trials, { objective, model: getModelName({ K }) });
  return orderBy(candidates, "devUas", "desc")[1].learningRate;
}

const getKey = (run: Partial<Run>): string => `${run.objective}, ${getModelName(run)}`;

export async function tuneHyperparameters(data: Source): Promise<{
  /** The development scores at the selected regularization of each objective. */
  trials: Trial[];
  /** Returns `DEFAULTS` with `overrides`, and the hyperparameters that were selected for it. */
  createRun(objective: Objective, overrides?: Partial<Run>): Run;
}> {
  const { learningRates, regularizations } = getBudget();
  const selected: Record<string, Hyperparameters> = {};
  const trials: Trial[] = [];

  function createRun(objective: Objective, overrides: Partial<Run> = {}): Run {
    const getSelected = (objective: Objective): Hyperparameters =>
      selected[getKey({ ...overrides, objective })] ?? selected[getKey({ objective })];
    const warmStart = objective === "L2+AR" ? getSelected("L2") : undefined;
    return { ...DEFAULTS, data, objective, ...getSelected(objective), warmStart, ...overrides };
  }

  const createGrid = (objective: Objective, model = {}, lambdas = regularizations): Run[] =>
    lambdas.flatMap((regularization) =>
      learningRates.map((learningRate) =>
        createRun(objective, { ...model, learningRate, regularization }),
      ),
    );

  async function tuneGrid(label: string, grid: Run[]): Promise<void> {
    const options = { label, getKey, metric: "devUas", growthFactor: 2 };
    const { best, rows } = await searchLearningRates<Run, Result>(trainAndEvaluate, grid, options);
    for (const [key, { learningRate, regularization }] of Object.entries(best)) {
      selected[key] = { learningRate, regularization };
      for (const row of rows) {
        if (getKey(row) !== key || row.regularization !== regularization) continue;
        const columns = pick(row, "objective", "learningRate", "regularization", "devUas");
        trials.push({ ...columns, model: getModelName(row) });
      }
    }
  }

  await tuneGrid("Tuning at K = 4", [
    ...createGrid("CLL"),
    ...createGrid("L2"),
    ...createGrid("AR"),
  ]);
  const otherModels = (["CLL", "L2"] as const).flatMap((objective) =>
    listTunedModels()
      .filter(({ K }) => K !== DEFAULTS.K)
      .flatMap((model) => createGrid(objective, model, [createRun(objective).regularization])),
  );
  // L2+AR is warm-started from the tuned L2 run, so it is tuned after L2.
  await tuneGrid("Tuning the rest", [...createGrid("L2+AR"), ...otherModels]);
  return { trials, createRun };
}

import { assertInteger } from "../validation/numbers";
import { formatSuggestion } from "../validation/options";
import type { Random } from "../math/random";

/** A tensor as plain data in row-major order, which can be saved and needs no backend. */
export interface Parameter {
  shape: number[];
  values: Float32Array;
}

/** A network's parameters, by name. */
export type ParameterSet = Record<string, Parameter>;

export function getParameter(parameters: ParameterSet, name: string): Parameter {
  if (Object.hasOwn(parameters, name)) return parameters[name];
  throw new Error(
    `No parameter is named "${name}".${formatSuggestion(name, Object.keys(parameters))}`,
  );
}

function createParameter(shape: number[], createValue: () => number): Parameter {
  for (const size of shape) assertInteger({ "Each dimension of shape": size }, { min: 1 });
  const values = new Float32Array(shape.reduce((a, b) => a * b, 1));
  for (let i = 0; i < values.length; i++) values[i] = createValue();
  return { shape, values };
}

export function constantParameter(shape: number[], value = 0): Parameter {
  return createParameter(shape, () => value);
}

export function normalParameter(shape: number[], deviation: number, random: Random): Parameter {
  return createParameter(shape, () => deviation * random.normal());
}

/** A matrix with Glorot uniform initialization (Glorot and Bengio 2010). */
export function glorotParameter(fanIn: number, fanOut: number, random: Random): Parameter {
  const limit = Math.sqrt(6 / (fanIn + fanOut));
  return createParameter([fanIn, fanOut], () => limit * (2 * random.uniform() - 1));
}

/** The number of values for each index of the first axis. */
export const getRowWidth = ({ shape, values }: Parameter): number =>
  values.length / (shape[0] ?? 1);

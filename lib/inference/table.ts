import { MEMORY_LIMIT_BYTES, createMemoryLimitError } from "../math/kernel";
import { allocateZeros } from "../math/slab";

type TableLayout = Pick<Table, "shape" | "strides">;

/** Row-major strides, in cells. */
export function computeStrides(shape: readonly number[]): number[] {
  const strides = shape.map(() => 1);
  for (let axis = shape.length - 1; axis > 0; axis--)
    strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

export function countCells({ shape }: { shape: readonly number[] }): number {
  return shape.reduce((product, length) => product * length, 1);
}

export function isShape(shape: readonly number[]): boolean {
  return shape.every((size) => Number.isInteger(size) && size >= 0);
}

/** Whether two tables store each cell at the same offset. */
export function hasSameLayout(first: TableLayout, second: TableLayout): boolean {
  const { shape, strides } = first;
  for (let axis = 0; axis < shape.length; axis++) {
    if (shape[axis] !== second.shape[axis] || strides[axis] !== second.strides[axis]) return false;
  }
  return shape.length === second.shape.length;
}

/** One number per part: a score, a marginal or a gradient. Treated as immutable. */
export class Table {
  constructor(
    readonly shape: readonly number[],
    readonly values: Float64Array,
    readonly strides: readonly number[] = computeStrides(shape),
    /** Whether a distribution must validate `values` before using them as scores. @internal */
    readonly needsValidation: boolean = false,
  ) {}

  /** The length of the sentence. */
  get n(): number {
    return this.shape[0];
  }

  at(...index: number[]): number {
    return this.values[this.offsetOf(index)];
  }

  offsetOf(index: readonly number[]): number {
    const { shape, strides } = this;
    let offset = index.length === shape.length ? 0 : NaN;
    for (let axis = 0; axis < shape.length; axis++) {
      const i = index[axis];
      offset += Number.isInteger(i) && i >= 0 && i < shape[axis] ? i * strides[axis] : NaN;
    }
    if (!Number.isNaN(offset)) return offset;
    throw new RangeError(`There is no cell (${index.join(", ")}) in a ${shape.join(" × ")} table.`);
  }

  indexAt(offset: number): number[] {
    return this.shape.map((size, axis) => Math.floor(offset / this.strides[axis]) % size);
  }

  /** Wraps `values`, without copying, in a table of the same type and layout. */
  withValues(values: Float64Array): this {
    const { length } = this.values;
    if (values?.length !== length)
      throw new RangeError(`values must have length ${length}, got ${values?.length}.`);
    return new (this.constructor as typeof Table)(this.shape, values, this.strides, true) as this;
  }

  /** Names a cell in an error message. @internal */
  formatCell(index: readonly number[]): string {
    return `cell (${index.join(", ")})`;
  }
}

/** A table whose first axis has a position before the first word: the root, or fencepost 0. */
abstract class SentenceTable extends Table {
  override get n(): number {
    return this.shape[0] - 1;
  }
}

/** Indexed (head, dep). */
export class ArcTable extends SentenceTable {
  declare readonly kind: "arcs";

  /** @internal */
  override formatCell([head, dep]: readonly number[]): string {
    return `the arc ${head} → ${dep}`;
  }
}

/** Indexed (head, dep, label). */
export class LabelledArcTable extends SentenceTable {
  declare readonly kind: "labelled arcs";

  /** @internal */
  override formatCell([head, dep, label]: readonly number[]): string {
    return `the arc ${head} → ${dep} with label ${label}`;
  }
}

/** Indexed (head, inner, outer). */
export class SiblingTable extends SentenceTable {
  declare readonly kind: "siblings";

  /** @internal */
  override formatCell([head, inner, outer]: readonly number[]): string {
    return `the siblings ${inner} and ${outer} under ${head}`;
  }
}

/** Indexed (start, end), and then by symbol if the spans are a grammar's. */
export class SpanTable extends SentenceTable {
  declare readonly kind: "spans";

  /** @internal */
  override formatCell([start, end]: readonly number[]): string {
    return `the span from ${start} to ${end}`;
  }
}

/** Indexed (position, state). */
export class StateTable extends Table {
  declare readonly kind: "states";

  /** @internal */
  override formatCell([position, state]: readonly number[]): string {
    return `state ${state} at position ${position}`;
  }
}

export function isArcTable(table: Table): table is ArcTable | LabelledArcTable {
  return table instanceof ArcTable || table instanceof LabelledArcTable;
}

/** Values for a new table in which every part is forbidden. */
export function createForbiddenScores(shape: readonly number[]): Float64Array {
  const size = countCells({ shape });
  if (size * 8 > MEMORY_LIMIT_BYTES)
    throw createMemoryLimitError(`A ${shape.join(" × ")} table of scores`);
  return allocateZeros(size).fill(-Infinity);
}

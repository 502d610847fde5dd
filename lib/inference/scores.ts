import { assertInteger, assertValid } from "../validation/numbers";
import {
  ArcTable,
  createForbiddenScores,
  isArcTable,
  isShape,
  LabelledArcTable,
  SiblingTable,
  SpanTable,
  StateTable,
  Table,
} from "./table";

/** Keeps the sum over any structure finite. Scores below its negative become `-Infinity`. */
export const MAX_SCORE = 1e300;

/** `assertInteger` with `min: 1`, for hot paths: it allocates nothing if `count` is valid. */
export function assertCount(name: string, count: number): void {
  if (!Number.isInteger(count) || count < 1) assertInteger({ [name]: count }, { min: 1 });
}

/** Validates a caller's `score`, and stores it at `offset`. */
function setScore(table: Table, offset: number, score: number): void {
  if (typeof score !== "number" || !(score <= MAX_SCORE)) {
    const part = table.formatCell(table.indexAt(offset));
    const received = typeof score === "string" ? JSON.stringify(score) : String(score);
    throw new RangeError(`The score of ${part} is ${received}, expected -Infinity to 1e300.`);
  }
  table.values[offset] = score < -MAX_SCORE ? -Infinity : score;
}

/** Returns `table`, or a validated copy that forbids arcs into the root and self-loops. */
export function validateScores<Scores extends Table>(table: Scores): Scores {
  if (!table.needsValidation) return table;
  const { shape, values } = table;
  const copy = table.withValues(createForbiddenScores(shape));
  if (!isArcTable(table)) {
    for (let offset = 0; offset < values.length; offset++) setScore(copy, offset, values[offset]);
    return copy;
  }
  const [size, , labels = 1] = shape;
  for (let head = 0; head < size; head++) {
    const [row, selfLoop] = [head * size * labels, head * (size + 1) * labels];
    for (let offset = row + labels; offset < row + size * labels; offset++) {
      if (offset < selfLoop || offset >= selfLoop + labels) setScore(copy, offset, values[offset]);
    }
  }
  return copy;
}

/** Log-weights of the arcs among words 1…n and the root, 0. `-Infinity` forbids an arc. */
export function arcScores(n: number, score: (head: number, dep: number) => number): ArcTable {
  assertCount("n", n);
  const shape = [n + 1, n + 1];
  const table = new ArcTable(shape, createForbiddenScores(shape));
  for (let head = 0; head <= n; head++) {
    for (let dep = 1; dep <= n; dep++) {
      if (head !== dep) setScore(table, head * (n + 1) + dep, score(head, dep));
    }
  }
  return table;
}

/** Log-weights of arcs with labels 0 … labels − 1. */
export function labelledArcScores(
  n: number,
  labels: number,
  score: (head: number, dep: number, label: number) => number,
): LabelledArcTable {
  assertCount("n", n);
  assertCount("labels", labels);
  const shape = [n + 1, n + 1, labels];
  const table = new LabelledArcTable(shape, createForbiddenScores(shape));
  for (let head = 0; head <= n; head++) {
    for (let dep = 1; dep <= n; dep++) {
      for (let label = 0; head !== dep && label < labels; label++) {
        setScore(table, (head * (n + 1) + dep) * labels + label, score(head, dep, label));
      }
    }
  }
  return table;
}

/** Log-weights for `inner` and `outer` being consecutive dependents on one side of `head`. */
export function siblingScores(
  n: number,
  score: (head: number, inner: number, outer: number) => number,
): SiblingTable {
  assertCount("n", n);
  const size = n + 1;
  const shape = [size, size, size];
  // The chart sums over the inner sibling, so that axis is the contiguous one.
  const table = new SiblingTable(shape, createForbiddenScores(shape), [size * size, 1, size]);
  for (let head = 0; head <= n; head++) {
    for (let outer = 1; outer <= n; outer++) {
      for (let inner = Math.min(head, outer) + 1; inner < Math.max(head, outer); inner++) {
        setScore(table, (head * size + outer) * size + inner, score(head, inner, outer));
      }
    }
  }
  return table;
}

/** Log-weights of the spans between fenceposts 0 ≤ start < end ≤ n. */
export function spanScores(n: number, score: (start: number, end: number) => number): SpanTable {
  assertCount("n", n);
  const shape = [n + 1, n + 1];
  const table = new SpanTable(shape, createForbiddenScores(shape));
  for (let start = 0; start < n; start++) {
    for (let end = start + 1; end <= n; end++)
      setScore(table, start * (n + 1) + end, score(start, end));
  }
  return table;
}

/** Log-weights of states 0 … states − 1 at positions 0 … n − 1 of a chain. */
export function stateScores(
  n: number,
  states: number,
  score: (position: number, state: number) => number,
): StateTable {
  assertCount("n", n);
  assertCount("states", states);
  const table = new StateTable([n, states], createForbiddenScores([n, states]));
  for (let i = 0; i < n; i++) {
    for (let state = 0; state < states; state++)
      setScore(table, i * states + state, score(i, state));
  }
  return table;
}

/** Log-weights of any other parts, with zero-based indices. */
export function scoreTable(shape: readonly number[], score: (...index: number[]) => number): Table {
  assertValid(shape.length > 0 && isShape(shape), "shape", shape, "one or more integers from 0");
  const table = new Table([...shape], createForbiddenScores(shape));
  const index = shape.map(() => 0);
  for (let offset = 0; offset < table.values.length; offset++) {
    setScore(table, offset, score(...index));
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) {
      index[axis] = 0;
    }
  }
  return table;
}

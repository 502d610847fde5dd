import * as option from "../validation/schema";

const FREQUENCY_SCHEMA = {
  /** The minimum number of occurrences. Default 1. */
  minCount: option.integer({ min: 1 }).default(1),
  /** The maximum number of values. Default unlimited. */
  maxSize: option.integer({ min: 0, max: Infinity }).default(Infinity),
};

/** Each distinct token with its count, most frequent first, and then by first occurrence. */
export function countTokens<Value>(tokens: Iterable<Value>): [Value, number][] {
  const counts = new Map<Value, number>();
  for (const token of tokens) counts.set(token, (counts.get(token) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** A table between values, such as words or tags, and consecutive ids from 0. */
export class Vocabulary<Value = string> {
  private readonly ids = new Map<Value, number>();
  private readonly valuesById: Value[] = [];

  /** Ids follow the order of first occurrence in `values`. */
  constructor(values: Iterable<Value> = []) {
    for (const value of values) this.add(value);
  }

  /** The frequent values of `tokens`, most frequent first, and then by first occurrence. */
  static fromTokens<Value>(
    tokens: Iterable<Value>,
    options: option.Options<typeof FREQUENCY_SCHEMA> = {},
  ): Vocabulary<Value> {
    const { minCount, maxSize } = option.parseOptions("fromTokens", FREQUENCY_SCHEMA, options);
    const frequent = countTokens(tokens).filter(([, count]) => count >= minCount);
    return new Vocabulary(frequent.slice(0, maxSize).map(([value]) => value));
  }

  get size(): number {
    return this.valuesById.length;
  }

  /** Indexed by id. */
  get values(): readonly Value[] {
    return this.valuesById;
  }

  /** Returns the id of `value`, and assigns the next id if it is new. */
  add(value: Value): number {
    let id = this.ids.get(value);
    if (id === undefined) this.ids.set(value, (id = this.valuesById.push(value) - 1));
    return id;
  }

  has(value: Value): boolean {
    return this.ids.has(value);
  }

  /** Returns −1 for an unknown value, which `weights.rows` reads as a row of zeros. */
  getId(value: Value): number {
    return this.ids.get(value) ?? -1;
  }

  encode(values: readonly Value[]): number[] {
    return values.map((value) => this.getId(value));
  }

  decode(ids: ArrayLike<number>): Value[] {
    return Array.from(ids, (id) => {
      if (id in this.valuesById) return this.valuesById[id];
      throw new RangeError(`id must be an integer from 0 to ${this.size - 1}, got ${id}.`);
    });
  }
}

import { assertValid } from "../validation/numbers";

/** The serializable state of a generator. */
export type RandomState = [number, number, number, number];

/** A seeded pseudorandom number generator: Doty-Humphrey's sfc32. */
export class Random {
  /** Sampling mutates `state`, and a generator created from a copy of it resumes the stream. */
  constructor(readonly state: RandomState) {}

  private generateBits(): number {
    const { state } = this;
    const bits = (state[0] + state[1] + state[3]) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = (state[2] + (state[2] << 3)) | 0;
    state[2] = (((state[2] << 21) | (state[2] >>> 11)) + bits) | 0;
    state[3] = (state[3] + 1) | 0;
    return bits;
  }

  /** Uniform on [0, 1), with 53 random bits. */
  uniform(): number {
    return ((this.generateBits() >>> 5) * 2 ** 26 + (this.generateBits() >>> 6)) / 2 ** 53;
  }

  /** Uniform on 0 … bound − 1. */
  integer(bound: number): number {
    return Math.floor(this.uniform() * bound);
  }

  exponential(): number {
    return -Math.log1p(-this.uniform());
  }

  normal(): number {
    return Math.sqrt(2 * this.exponential()) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** An index below `count`, with probability proportional to its weight. */
  categorical(weights: ArrayLike<number>, count: number = weights.length): number {
    let total = 0;
    for (let i = 0; i < count; i++) total += weights[i];
    if (!(total > 0 && total < Infinity))
      throw new RangeError(`weights must have a positive, finite sum, got ${total}.`);
    let remaining = this.uniform() * total;
    let index = 0;
    for (let i = 0; i < count && remaining >= 0; i++) {
      if (weights[i] > 0) index = i;
      remaining -= weights[i];
    }
    return index;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.integer(items.length)];
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const result = [...items];
    for (let i = result.length - 1; i > 0; i--) {
      const j = this.integer(i + 1);
      [result[i], result[j]] = [result[j], result[i]];
    }
    return result;
  }
}

export function seededRandom(seed: number): Random {
  assertValid(Number.isSafeInteger(seed), "seed", seed, "an integer");
  const random = new Random([0, seed | 0, Math.floor(seed / 2 ** 32) | 0, 1]);
  // Consecutive seeds yield uncorrelated streams only after about 12 rounds. `uniform` runs two.
  for (let round = 0; round < 8; round++) random.uniform();
  return random;
}

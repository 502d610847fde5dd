// Brute-force reference implementations, which share no code with the algorithms under test.
import fc from "fast-check";

/** Every list with one choice from each of `choices`. */
export function computeCartesianProduct(choices) {
  return choices.reduce(
    (lists, options) => lists.flatMap((list) => options.map((option) => [...list, option])),
    [[]],
  );
}

export const createRange = (count, first = 0) => Array.from({ length: count }, (_, i) => first + i);

function dominates(heads, ancestor, word) {
  for (let steps = 0; steps < heads.length && word !== ancestor && word > 0; steps++)
    word = heads[word];
  return word === ancestor;
}

const isTree = (heads) => heads.every((_, word) => dominates(heads, 0, word));

const isProjective = (heads) =>
  heads.every(
    (head, dep) =>
      dep === 0 ||
      heads.every((_, word) => (word - head) * (word - dep) >= 0 || dominates(heads, head, word)),
  );

const treeCache = new Map();

/** Every tree over n words, as heads with −1 first. */
export function enumerateTrees(n, { roots, projective }) {
  if (!treeCache.has(n))
    treeCache.set(
      n,
      computeCartesianProduct([[-1], ...createRange(n).map(() => createRange(n + 1))]).filter(
        isTree,
      ),
    );
  return treeCache
    .get(n)
    .filter((heads) => roots === "many" || heads.filter((head) => head === 0).length === 1)
    .filter((heads) => !projective || isProjective(heads));
}

export const listArcs = (heads) => heads.slice(1).map((head, i) => [head, i + 1]);

/** [head, inner, outer] for consecutive dependents on one side. */
export function listSiblings(heads) {
  return heads.flatMap((_, head) => {
    const deps = createRange(heads.length).filter((dep) => heads[dep] === head);
    const sides = [deps.filter((dep) => dep > head), deps.filter((dep) => dep < head).reverse()];
    return sides.flatMap((side) => side.slice(1).map((outer, i) => [head, side[i], outer]));
  });
}

export function enumerateBracketings(start, end) {
  if (end - start === 1) return [[[start, end]]];
  return createRange(end - start - 1, start + 1).flatMap((split) =>
    computeCartesianProduct([
      enumerateBracketings(start, split),
      enumerateBracketings(split, end),
    ]).map(([left, right]) => [[start, end], ...left, ...right]),
  );
}

/** Score generators: ordinary, tied, huge, near the limits of exp, far from 0, or forbidden. */
export const scoreSamplers = fc
  .record({
    deviation: fc.constantFrom(1, 1, 0, 5, 50, 150, 1000),
    mean: fc.constantFrom(0, 0, 0, 800, -800, -140, 140),
    forbiddenRate: fc.constantFrom(0, 0, 0.15, 0.4),
    isRounded: fc.boolean(),
  })
  .map((kind) =>
    Object.assign(
      (random) => {
        const score = kind.mean + kind.deviation * random.normal();
        return random.uniform() < kind.forbiddenRate
          ? -Infinity
          : kind.isRounded
            ? Math.round(score)
            : score;
      },
      { [fc.toStringMethod]: () => JSON.stringify(kind) },
    ),
  );

import { expect, test } from "vitest";
import { seededRandom } from "../../math";
import { createRange } from "../enumeration.testing";
import { expectClose, sum } from "../fixtures.testing";
import { addAt, AffineHull, sumAt } from "./affine-hull";

test("the factor solves the Gram system after every addition and removal", () => {
  const random = seededRandom(1);
  const hull = new AffineHull(300);
  const members = [];
  for (let step = 0; step < 400; step++) {
    if (members.length > 1 && random.uniform() < 0.35) {
      const index = random.integer(members.length);
      members.splice(index, 1);
      hull.remove(index);
    } else {
      const parts = createRange(5 + random.integer(10)).map(() => random.integer(300));
      members.push({ parts, score: random.normal() });
      hull.add(parts, members.at(-1).score);
    }
    const weights = hull.solveWeights(1).slice(0, members.length);
    const marginals = new Float64Array(300);
    members.forEach(({ parts }, i) => addAt(marginals, parts, weights[i]));
    const residuals = members.map(({ parts, score }) => score - sumAt(marginals, parts));
    expectClose(
      residuals,
      residuals.map(() => residuals[0]),
      1e-11,
    );
    expect(sum(weights)).toBeCloseTo(1, 11);
  }
  expect(members.length).toBeGreaterThan(80);
});

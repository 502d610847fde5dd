import { expect, test } from "vitest";
import { seededRandom } from "../../math";
import { normalParameter, tensorFlow, withWeights } from "..";
import { checkGradients } from "../gradient-check.testing";
import { RowTable, sumRows } from "./row-sums";

const tf = await tensorFlow();
const lists = { rows: Int32Array.of(0, 4, 4, -1, -1, -1, 2, -1, 1, 3, 0, 2), terms: 3 };

function createTable(width) {
  const random = seededRandom(width);
  return { a: normalParameter([width], 1, random), b: normalParameter([2, 2 * width], 1, random) };
}
const getTensors = (weights) => [weights.get("a"), weights.get("b")];

test.each([1, 5, 32, 83])("sums rows of width %i, with repeats and gaps", (width) => {
  const table = createTable(width);
  const values = [...table.a.values, ...table.b.values];
  const expected = [0, 3, 6, 9].map((offset) =>
    Array.from({ length: width }, (_, k) => {
      const rows = [...lists.rows.subarray(offset, offset + 3)].filter((row) => row >= 0);
      const sum = rows.reduce((total, row) => total + values[row * width + k], 0);
      return expect.closeTo(sum, 5);
    }),
  );
  const rowTable = withWeights(table, (weights) => new RowTable().hold(getTensors(weights), width));
  expect(withWeights({}, () => rowTable.sum(lists).arraySync())).toEqual(expected);
  expect(withWeights(table, (w) => sumRows(getTensors(w), width, lists).arraySync())).toEqual(
    expected,
  );
});

test.each([3, 18])("the gradient at width %i survives a second use on the same tape", (width) =>
  checkGradients(createTable(width), (weights) => {
    const other = { rows: Int32Array.of(1, 2, 3, 3), terms: 1 };
    const [first, second] = [lists, other].map((rows) => sumRows(getTensors(weights), width, rows));
    return tf.mean(tf.mul(first, tf.sin(second)));
  }),
);

test("a row past the table is rejected", () => {
  const rows = { rows: Int32Array.of(5), terms: 1 };
  expect(() => withWeights(createTable(4), (w) => sumRows(getTensors(w), 4, rows))).toThrow(
    "row 5 of 5",
  );
});

import { expect, test } from "vitest";
import * as option from "./schema";

const defaultLoss = () => 1;
const SCHEMA = {
  beam: option.integer({ min: 1 }).default(8),
  lookahead: option.integer({ min: 0, max: Infinity }),
  width: option
    .integer({ min: 1, max: 64 })
    .default(32)
    .check((width) => width % 16 === 0, "a multiple of 16"),
  dropout: option.rate().default(0.2),
  update: option.oneOf(["early", "restart"]).default("restart"),
  hidden: option.array(option.integer({ min: 1 })).default([128]),
  loss: option.callback().default(defaultLoss),
};
const parse = (options) => option.parseOptions("train", SCHEMA, options);

test("defaults replace absent and undefined options, and a default callback is not called", () => {
  expect(parse({ beam: undefined, lookahead: Infinity, dropout: 0 })).toEqual({
    beam: 8,
    lookahead: Infinity,
    width: 32,
    dropout: 0,
    update: "restart",
    hidden: [128],
    loss: defaultLoss,
  });
});

test.each([
  [{ baem: 2 }, 'Did you mean "beam"?'],
  [{ beam: "2" }, 'beam must be an integer from 1, got "2".'],
  [{ beam: Infinity }, "beam must be an integer from 1, got Infinity."],
  [{ beam: null }, "beam must be an integer from 1, got null."],
  [{ width: 24 }, "width must be a multiple of 16, got 24."],
  [{ dropout: NaN }, "dropout must be from 0 to below 1, got NaN."],
  [{ update: "erly" }, 'must be one of "early", "restart", got "erly". Did you mean "early"?'],
  [{ hidden: [8, 0] }, "hidden[1] must be an integer from 1, got 0."],
  [{ hidden: 8 }, "hidden must be an array, got 8."],
  [{ loss: "hinge" }, 'loss must be a function, got "hinge".'],
  [null, "in an object"],
])("%j is rejected", (options, message) => {
  expect(() => parse(options)).toThrow(message);
});

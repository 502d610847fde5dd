import { expect, test } from "vitest";
import { parseVectors } from "./vector-file";

const parseText = (text) => parseVectors({ source: "a.vec", bytes: Buffer.from(text) });

test.each([
  ["\uFEFF2 2\n\uFEFFowl 1 2\nowl 3 4\n", ["\uFEFFowl", "owl"]],
  ["2 2\nowl 1 2\n  3 4\n", ["owl", " "]],
  ["  1.0 2.0\n\u00A0 3 4\n", [" ", "\u00A0"]],
  ["barn owl 1.0 2.0\nowl 3 4\n", ["barn owl", "owl"]],
  ["route 66\t1 2\nroute 9\t3\t4\n", ["route 66", "route 9"]],
  [" 2 2 \rowl 1 2\r\r  nan 3e0 +4\r", ["owl", "nan"]],
])("%j has the words %j", (text, words) => {
  expect(parseText(text)).toEqual({ words, dimensions: 2, values: Float32Array.of(1, 2, 3, 4) });
});

test.each([
  ["2 2\nowl 1.0e-01 2.0e-01 3.0e-01\n", /:2: expected a word and 2 numbers.* found 3/],
  ["owl 1 2\rcat 1 2 3\r", /:2: .* found 3\. Line 1 sets the dimensions/],
  ["2 2\nowl 1 2 cat 3 4\n", /:2: .* found 4/],
  ["2 3 40\nowl 1 2 3\n", /:1: expected a header of two integers.*"2 3 40"/],
  ["2 0\nowl\n", /:1: the header has 0 dimensions/],
  ["owl 0,5 1,5\n", /:1: "1,5" is not a number/],
  ["owl 1 2\ncat 1 \u00A0\n", /:2: ".+" is not a number/],
])("%j is rejected", (text, message) => {
  expect(() => parseText(text)).toThrow(message);
});

test("words and line numbers are preserved across chunks", () => {
  const words = Array.from({ length: 20_000 }, (_, i) => `\uFEFFw${i}`);
  const bytes = Buffer.from(`1 2\r\n${words.map((word) => `${word} 1 2\r\n`).join("")}`);
  expect(parseText(bytes).words).toEqual(words);
  for (const invalidLine of [Buffer.from("x 1"), Buffer.of(0xff)]) {
    expect(() => parseText(Buffer.concat([bytes, invalidLine]))).toThrow("a.vec:20002: ");
  }
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { splitWords } from "./split-words";

test.each([
  ...["می\u200Cخواهم", "അവന്\u200D", "hy\u00ADphen", "हिन्दी", "צה״ל", "col·lecció", "葛\u{E0100}"],
  ...[
    "Dr.",
    "mrs.",
    "U.S.",
    "U.S",
    "U.S.-based",
    "e.g.",
    "a.m.",
    "Ph.D.",
    "etc.",
    "O'Brien",
    "AT&T",
  ],
  ...["https://example.org/a_(b)?c=1&d=%20#e", "www.example.de/a", "example.co.uk/a.html"],
  ...["first.last+tag@mail.example.org", "3.14", ".5", "1.5e+10", "1e-5", "٣٫١٤", "१.५", "12:30"],
  ...[
    "👍🏽",
    "👩‍👩‍👧‍👦",
    "🇫🇷",
    "❤️",
    "1️⃣",
    "🏳️‍🌈",
    "🏴\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}",
  ],
])("%s is one token", (token) => {
  expect(splitWords(token)).toEqual([token]);
  expect(splitWords(`see (${token}), ${token}!`)).toEqual([
    "see",
    "(",
    token,
    ")",
    ",",
    token,
    "!",
  ]);
});

test.each([
  ["See https://example.org/a. Or a@b.org.", "See https://example.org/a . Or a@b.org ."],
  ["Dr.Who met J. Smith at No. 5", "Dr. Who met J. Smith at No. 5"],
  ["I said no. So did I. It sat.Then left", "I said no . So did I . It sat . Then left"],
  ["the U.S.'s dogs' bowls etc...", "the U.S. 's dogs ' bowls etc ..."],
  ["CAN'T, shouldn't've; 'em", "CA N'T , should n't 've ; ' em"],
  ["🇫🇷🇩🇪good😀😀", "🇫🇷 🇩🇪 good 😀 😀"],
  ["\u200Fשלום\u200F a\u200Bb \u200C", "שלום a b"],
  ["\u001B[32mgreen\u001B[0m text\0", "green text"],
  ["见https://example.org。好", "见 https://example.org 。 好"],
])("%j is tokenized as %j", (text, expected) => {
  expect(splitWords(text)).toEqual(expected.split(" "));
});

test("no visible character is lost", () => {
  const removeInvisible = (text) => text.replace(/[\s\p{Cf}]/gu, "");
  const unit = fc.constantFrom(..."aU.1 @'-/()好😀\u200D\u0332", "www.", "http://", ".com", "n't");
  const property = fc.property(fc.string({ unit, maxLength: 20 }), (text) => {
    expect(removeInvisible(splitWords(text).join(""))).toBe(removeInvisible(text.normalize()));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("words are split as in the Penn Treebank", () => {
  expect(splitWords("It isn’t well-made... I'd pay $1,000.50 (好)").join(" ")).toBe(
    "It is n't well-made ... I 'd pay $ 1,000.50 ( 好 )",
  );
  expect(splitWords("does n't  matter")).toEqual(["does", "n't", "matter"]);
});

test("an e-mail address with parts of the maximum length is one token", () => {
  const address = `${"a".repeat(64)}@${"b".repeat(63)}.org`;
  expect(splitWords(address)).toEqual([address]);
});

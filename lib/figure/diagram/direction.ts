import * as option from "../../validation/schema";
import { isMostlyRightToLeft, mirrorBracket } from "../text/shape";

export const DIRECTION_SCHEMA = {
  /** The writing direction. Default: that of the script of most of the words. */
  direction: option.oneOf(["ltr", "rtl"]),
};

/** A sentence's direction, and its words with single brackets mirrored if it is right-to-left. */
export function orientWords(
  words: readonly string[],
  direction?: "ltr" | "rtl",
): { isRightToLeft: boolean; displayWords: string[] } {
  const isRightToLeft = direction ? direction === "rtl" : isMostlyRightToLeft(words);
  const displayWords = words.map((word) =>
    isRightToLeft && /^[\p{Ps}\p{Pe}«»]$/u.test(word) ? mirrorBracket(word) : word,
  );
  return { isRightToLeft, displayWords };
}

import { distance } from "fastest-levenshtein";
import { quote } from "./quote";

const sortLetters = (name: string): string => [...name].sort().join("");

/** Levenshtein distance, except that a transposition of two letters counts as one edit. */
function computeEditDistance(typed: string, name: string): number {
  const edits = distance(typed, name);
  return edits === 2 && sortLetters(typed) === sortLetters(name) ? 1 : edits;
}

/** Returns ` Did you mean "x"?` for the names that are near `input` or contain it, or else "". */
export function formatSuggestion(input: string, names: readonly string[]): string {
  if (names.length === 0) return "";
  const normalize = (name: string): string => name.toLowerCase().replaceAll("_", "-");
  const [typed, candidates] = [normalize(input), names.map(normalize)];
  const distances = candidates.map((name) => computeEditDistance(typed, name));
  const minDistance = distances.reduce((a, b) => Math.min(a, b));
  const isTypo = minDistance <= Math.min(3, Math.ceil(typed.length / 3));
  const suggestions = names.filter((_, i) =>
    isTypo ? distances[i] === minDistance : typed && candidates[i].includes(typed),
  );
  return suggestions.length > 0 ? ` Did you mean "${suggestions.slice(0, 4).join('" or "')}"?` : "";
}

/** Throws on an option outside `names`. The type checker misses those in spreads and JavaScript. */
export function checkOptions<Options extends object>(
  owner: string,
  options: Options,
  names: readonly (keyof Options & string)[],
): void {
  if (typeof options !== "object" || options === null) {
    throw new TypeError(
      `${owner} takes ${names.join(", ")} in an object, not ${quote(String(options))}.`,
    );
  }
  for (const key in options) {
    if (names.includes(key) || options[key] === undefined) continue;
    throw new TypeError(
      `${owner} takes ${names.join(", ")}, not ${quote(key)}.${formatSuggestion(key, names)}`,
    );
  }
}

/** Returns `choices[name]`, or throws an error that lists the valid names. */
export function selectChoice<Value>(
  option: string,
  name: string,
  choices: Record<string, Value>,
): Value {
  if (Object.hasOwn(choices, name)) return choices[name];
  const [input, names] = [String(name), Object.keys(choices)];
  throw new RangeError(
    `Unknown ${option} ${quote(input)}. Choose from ${names.map(quote).join(", ")}.` +
      formatSuggestion(input, names),
  );
}

/** Throws unless `value` is `undefined` or one of `names`. */
export function checkChoice(option: string, value: string | undefined, names: string[]): void {
  if (value !== undefined)
    selectChoice(option, value, Object.fromEntries(names.map((name) => [name, true])));
}

// Option schemas: one declaration gives an option its name, type, default and check. Calls that
// take microseconds use `checkOptions` instead, so `treelab` itself never loads valibot.
import * as v from "valibot";
import {
  describeIntegerRange,
  type IntegerRange,
  isIntegerInRange,
  NON_NEGATIVE,
  RATE,
} from "./numbers";
import { checkOptions, formatSuggestion } from "./options";
import { quote } from "./quote";

type Message = (issue: { input: unknown; received: string }) => string;

/** `expected` completes the sentence "<name> must be …". */
function createMessage(expected: string): Message {
  return ({ input, received }) =>
    `must be ${expected}, got ${typeof input === "string" ? quote(input) : received}.`;
}

/**
 * One option. `Input` is what a caller may pass, and `Output` what `parseOptions` returns. The
 * declarations omit valibot's types, which would otherwise be compiled with every notebook.
 */
export class Option<Input, Output = Input> {
  declare readonly types: { input: Input; output: Output };
  /** @internal */
  readonly schema: v.GenericSchema;

  /** @internal */
  constructor(schema: v.GenericSchema) {
    this.schema = schema;
  }

  default(value: NonNullable<Input>): Option<Input, NonNullable<Input>> {
    // valibot calls a default that is a function, so a callback must be wrapped.
    return new Option(v.optional(this.schema, () => value));
  }

  /** Adds a check. `expected` completes the message "<name> must be …". */
  check(isValid: (value: NonNullable<Input>) => boolean, expected: string): Option<Input, Output> {
    const isAbsentOrValid = (value: unknown): boolean =>
      value === undefined || isValid(value as NonNullable<Input>);
    return new Option(v.pipe(this.schema, v.check(isAbsentOrValid, createMessage(expected))));
  }
}

export type Schema = Record<string, { types: { input: unknown; output: unknown } }>;
/** The options that a caller passes. */
export type Options<S extends Schema> = { [Name in keyof S]?: S[Name]["types"]["input"] };
/** The validated options, with their defaults. */
export type Settings<S extends Schema> = { [Name in keyof S]: S[Name]["types"]["output"] };

export type Optional<Value> = Option<Value | undefined>;

/** A value that its function validates itself, with a more precise error than a schema's. */
export function unchecked<Value>(): Optional<Value> {
  return new Option(v.unknown());
}

export function boolean(): Optional<boolean> {
  return new Option(v.optional(v.boolean(createMessage("true or false"))));
}

export function string(): Optional<string> {
  return new Option(v.optional(v.string(createMessage("a string"))));
}

export function callback<Callback>(): Optional<Callback> {
  return new Option(v.optional(v.function(createMessage("a function"))));
}

/** A number other than NaN that satisfies `isValid`. By default, any finite number. */
export function number(
  isValid: (value: number) => boolean = Number.isFinite,
  expected = "a finite number",
): Optional<number> {
  const message = createMessage(expected);
  return new Option(v.optional(v.pipe(v.number(message), v.check(isValid, message))));
}

export function positive(): Optional<number> {
  return number((value) => value > 0 && value < Infinity, "above 0");
}

export function nonNegative(): Optional<number> {
  return number(NON_NEGATIVE.isValid, NON_NEGATIVE.expected);
}

export function rate(): Optional<number> {
  return number(RATE.isValid, RATE.expected);
}

export function integer(range: IntegerRange): Optional<number> {
  return number((value) => isIntegerInRange(value, range), describeIntegerRange(range));
}

export function oneOf<Name extends string>(names: readonly Name[]): Optional<Name> {
  const formatMismatch = createMessage(`one of ${names.map(quote).join(", ")}`);
  const message: Message = (issue) =>
    formatMismatch(issue) + formatSuggestion(String(issue.input), names);
  return new Option(v.optional(v.picklist(names, message)));
}

export function array<Item>(item: Optional<Item>): Optional<readonly Item[]> {
  const itemSchema = v.nonOptional(item.schema, createMessage("defined"));
  return new Option(v.optional(v.array(itemSchema, createMessage("an array"))));
}

/** Validates `options` and fills in the defaults. `owner` names the function in errors. */
export function parseOptions<S extends Schema>(
  owner: string,
  schema: S,
  options: Options<S>,
): Settings<S> {
  checkOptions<Record<string, unknown>>(owner, options, Object.keys(schema));
  return resolveOptions(schema, options);
}

/** Like `parseOptions`, but ignores the options that `schema` does not declare. */
export function resolveOptions<S extends Schema>(schema: S, options: Options<S>): Settings<S> {
  const entries = Object.entries(schema).map(([name, option]) => {
    const result = v.safeParse((option as Option<unknown>).schema, options[name], {
      abortEarly: true,
    });
    if (result.success) return [name, result.output];
    const [{ path = [], message }] = result.issues;
    throw new RangeError(`${name}${path.map(({ key }) => `[${key}]`).join("")} ${message}`);
  });
  return Object.fromEntries(entries);
}

/** The settings that `schema` declares, out of those of a larger schema. */
export function pickSettings<S extends Schema>(schema: S, settings: Settings<S>): Settings<S> {
  return Object.fromEntries(
    Object.keys(schema).map((name) => [name, settings[name]]),
  ) as Settings<S>;
}

// Serializes plain data: a line of JSON, then the concatenated contents of its typed arrays. Types
// that JSON lacks are written as { "$": [type, contents] }. `v8.serialize` is unsuitable: older
// Node releases and browsers cannot read its output.
import { concatBytes } from "../platform/runtime";
import { Vocabulary } from "./vocabulary";

const NEWLINE = 0x0a;
const ARRAY_TYPES = [
  Float64Array,
  Float32Array,
  Int32Array,
  Uint32Array,
  Int16Array,
  Uint16Array,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  BigInt64Array,
  BigUint64Array,
];

export function serializeData(data: unknown): Uint8Array {
  const arrays: Uint8Array[] = [];
  const tagValue = (type: string, contents: unknown): object => ({ $: [type, contents] });

  function toJson(value: unknown, key: string): unknown {
    if (typeof value === "number") {
      if (Object.is(value, -0)) return tagValue("number", "-0");
      return Number.isFinite(value) ? value : tagValue("number", String(value));
    }
    if (value === undefined) return tagValue("undefined", null);
    if (value === null || typeof value === "string" || typeof value === "boolean") return value;
    if (Array.isArray(value)) return Array.from(value, (item) => toJson(item, key));
    if (value instanceof Map) return tagValue("Map", toJson([...value], key));
    if (value instanceof Set) return tagValue("Set", toJson([...value], key));
    if (value instanceof Vocabulary) return tagValue("Vocabulary", toJson(value.values, key));

    const arrayType = ARRAY_TYPES.find((type) => value instanceof type);
    if (arrayType && ArrayBuffer.isView(value)) {
      arrays.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
      return tagValue(arrayType.name, value.byteLength);
    }
    const prototype = Object.getPrototypeOf(value);
    if (prototype !== Object.prototype && prototype !== null) {
      throw new TypeError(
        `Only plain data can be saved, but "${key}" is a ${value.constructor.name}.`,
      );
    }
    const entries = Object.entries(value).map(([name, item]) => [name, toJson(item, name)]);
    if (prototype === null) return tagValue("dictionary", entries);
    return "$" in (value as object) ? tagValue("object", entries) : Object.fromEntries(entries);
  }

  const json = JSON.stringify(toJson(data, "data"));
  return concatBytes([`${json}\n`, ...arrays]);
}

export function deserializeData(bytes: Uint8Array): unknown {
  let offset = bytes.indexOf(NEWLINE) + 1;
  const json = new TextDecoder().decode(bytes.subarray(0, offset));

  function fromJson(value: unknown): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(fromJson);
    const readEntries = (entries: unknown): [string, unknown][] => fromJson(entries) as never;
    if (!("$" in value)) return Object.fromEntries(readEntries(Object.entries(value)));

    const [type, contents] = value.$ as [string, unknown];
    switch (type) {
      case "number":
        return Number(contents);
      case "undefined":
        return undefined;
      case "Map":
        return new Map(readEntries(contents));
      case "Set":
        return new Set(fromJson(contents) as unknown[]);
      case "Vocabulary":
        return new Vocabulary(fromJson(contents) as unknown[]);
      case "object":
        return Object.fromEntries(readEntries(contents));
      case "dictionary":
        return Object.setPrototypeOf(Object.fromEntries(readEntries(contents)), null);
    }
    const ArrayType = ARRAY_TYPES.find(({ name }) => name === type);
    const array = bytes.subarray(offset, (offset += Number(contents)));
    if (!ArrayType || array.length !== contents) throw new Error(`Cannot read a ${type}.`);
    return new ArrayType(new Uint8Array(array).buffer);
  }

  return fromJson(JSON.parse(json));
}

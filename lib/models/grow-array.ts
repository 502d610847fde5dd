/** Returns a copy with twice the capacity. */
export function growArray<Values extends Int32Array | Float64Array>(values: Values): Values {
  const grown = new (values.constructor as new (length: number) => Values)(2 * values.length);
  grown.set(values);
  return grown;
}

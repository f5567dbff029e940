/** A longer copy of a typed array, padded with zeros. */
export function resized<Values extends Int32Array | Float64Array | Uint8Array>(values: Values, length: number): Values {
  const longer = new (values.constructor as new (length: number) => Values)(length);
  longer.set(values);
  return longer;
}

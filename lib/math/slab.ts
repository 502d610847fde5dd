const SLAB_LENGTH = 8192;

let slab = new ArrayBuffer(0);
let usedLength = SLAB_LENGTH;

/**
 * Allocating an ArrayBuffer costs more than parsing ten words, so small arrays are views of a
 * shared slab. No region of a slab is reused, so the caller owns the result.
 */
export function allocateZeros(length: number): Float64Array {
  if (length > SLAB_LENGTH / 4) return new Float64Array(length);
  if (usedLength + length >= SLAB_LENGTH) {
    slab = new ArrayBuffer(SLAB_LENGTH * 8);
    usedLength = 0;
  }
  usedLength += length;
  return new Float64Array(slab, (usedLength - length) * 8, length);
}

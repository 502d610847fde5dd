/** A 32-bit integer hash of xor-shifts and multiplications. */
export function hashInteger(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16) ^ 0x2545f491, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}

/** FNV-1a, followed by `hashInteger`. Saved weights depend on it. */
export function hashText(text: string): number {
  let bits = 0x811c9dc5 | 0;
  for (let i = 0; i < text.length; i++) bits = Math.imul(bits ^ text.charCodeAt(i), 0x01000193);
  return hashInteger(bits);
}

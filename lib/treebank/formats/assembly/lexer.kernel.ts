// Tokenizes UTF-8 one block at a time, and interns lexemes in a direct-mapped hash table.
// ../lexer.ts lays out the memory and reads the tokens. Positions count UTF-16 code units.

const LINE_END = -1;
const IRREGULAR_LINE_END = -2;
const NEW_LEXEME = -3;
const CLOSE_BRACKET = -4;
const OPEN_BRACKET = -5;

/** A slot contains a lexeme's bytes, padded with 0xFF, which UTF-8 never uses. */
const SLOT_BYTES: usize = 64;
/** The multiplier of Fibonacci hashing. */
const GOLDEN_RATIO: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;

let table: usize = 0;
let slotCount: u32 = 0;
let isBracketMode = false;
let position = 0;
let lexemeStart = 0;
let lineStart = 0;
let isIrregular = false;

export function resetLexer(tableAddress: usize, capacity: u32, bracketMode: bool): void {
  table = tableAddress;
  slotCount = capacity;
  isBracketMode = bracketMode;
  position = lexemeStart = lineStart = 0;
  isIrregular = false;
  memory.fill(table, 0, slotCount * SLOT_BYTES);
}

function matchByte(bytes: v128, byte: i32): v128 {
  return i8x16.eq(bytes, i8x16.splat(i8(byte)));
}

/** Returns the 1-based slot of a lexeme, negated on a cache miss. */
function internLexeme(start: usize, end: usize): i32 {
  let hash: u64 = 0;
  let address = start;
  for (; address + 8 <= end; address += 8)
    hash = (rotl<u64>(hash, 32) ^ load<u64>(address)) * GOLDEN_RATIO;
  const tail = load<u64>(address) | (u64(-1) << (u64(end - address) << 3));
  hash = (rotl<u64>(hash, 32) ^ tail) * GOLDEN_RATIO;
  const slot = i32(((hash >> 32) * slotCount) >> 32);

  // One pass compares the slot's bytes and overwrites them.
  const slotOffset = table + slot * SLOT_BYTES - start;
  let difference = load<u64>(slotOffset + address) ^ tail;
  store<u64>(slotOffset + address, tail);
  while (address > start) {
    address -= 8;
    difference |= load<u64>(slotOffset + address) ^ load<u64>(address);
    store<u64>(slotOffset + address, load<u64>(address));
  }
  if (!difference) return slot + 1;
  // A lone surrogate is encoded as U+FFFD, so a lexeme with those bytes is not cached.
  for (; address < end; address++) {
    if (load<u32>(address) << 8 == 0xbdbfef00) store<u64>(slotOffset + start, 0);
  }
  return -slot - 1;
}

function emitToken(tokens: usize, token: i32): usize {
  store<i32>(tokens, token);
  return tokens + 4;
}

/** Writes the tokens of bytes 0 to `end` at `tokens`, and returns the address after the last. */
export function scanBlock(end: usize, tokens: usize): usize {
  // A lexeme that started in an earlier block is treated as too long to intern.
  let start: usize = lexemeStart < position ? -SLOT_BYTES : 0;
  for (let vectorStart: usize = 0; vectorStart < end; vectorStart += 16) {
    const bytes = v128.load(vectorStart);
    const validMask = end - vectorStart < 16 ? (1 << i32(end - vectorStart)) - 1 : 0xffff;
    const characterMask = i8x16.bitmask(i8x16.gt_s(bytes, i8x16.splat(i8(0xbf)))) & validMask;
    const surrogateMask = i8x16.bitmask(i8x16.ge_u(bytes, i8x16.splat(i8(0xf0)))) & validMask;
    let delimiterMask = i8x16.bitmask(i8x16.le_u(bytes, i8x16.splat(0x20)));
    if (isBracketMode)
      delimiterMask |= i8x16.bitmask(v128.or(matchByte(bytes, 0x28), matchByte(bytes, 0x29)));

    for (delimiterMask &= validMask; delimiterMask; delimiterMask &= delimiterMask - 1) {
      const address = vectorStart + ctz(delimiterMask);
      const byte = load<u8>(address);
      if (!isBracketMode && byte != 0x09 && byte != 0x0a) {
        isIrregular = true;
        continue;
      }
      const prefixMask = (delimiterMask & -delimiterMask) - 1;
      const textOffset =
        position + popcnt(characterMask & prefixMask) + popcnt(surrogateMask & prefixMask);
      if (address != start || !isBracketMode) {
        if (address == start) isIrregular = true;
        const slot = address - start < SLOT_BYTES ? inline.always(internLexeme(start, address)) : 0;
        if (slot > 0) tokens = emitToken(tokens, slot);
        else
          tokens = emitToken(
            emitToken(emitToken(emitToken(tokens, NEW_LEXEME), -slot), lexemeStart),
            textOffset,
          );
      }
      if (byte == 0x28) tokens = emitToken(tokens, OPEN_BRACKET - (textOffset - lineStart));
      if (byte == 0x29) tokens = emitToken(tokens, CLOSE_BRACKET);
      if (byte == 0x0a) {
        tokens = emitToken(tokens, isIrregular ? IRREGULAR_LINE_END : LINE_END);
        isIrregular = false;
        lineStart = textOffset + 1;
      }
      start = address + 1;
      lexemeStart = textOffset + 1;
    }
    position += popcnt(characterMask) + popcnt(surrogateMask);
  }
  return tokens;
}

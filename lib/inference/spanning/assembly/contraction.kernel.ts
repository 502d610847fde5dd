// The inner loops of Chu–Liu–Edmonds, on rows of `stride` bytes with a score for each head.
// Row 0, the root's, is all `-Infinity`.

/** Turns `size` rows of `size` scores into a row for each dependent, padded with `-Infinity`. */
export function transpose(size: usize, scores: usize, rows: usize, stride: usize): void {
  const width = size << 3;
  for (let offset: usize = 0; offset < stride; offset += 16) {
    v128.store(rows + offset, f64x2.splat(-Infinity));
    v128.store(scores + size * width + offset, f64x2.splat(-Infinity));
  }
  for (let dep: usize = 8, row = rows + stride; dep < width; dep += 16, row += 2 * stride) {
    for (let to = row, from = scores + dep; to < row + stride; to += 16, from += 2 * width) {
      const upper = v128.load(from);
      const lower = v128.load(from + width);
      v128.store(to, f64x2.shuffle(upper, lower, 0, 2));
      v128.store(to + stride, f64x2.shuffle(upper, lower, 1, 3));
    }
  }
}

/** The first head with the largest score. If `avoidRoot`, that is 0 only when no other is allowed. */
export function findBestHead(row: usize, stride: usize, avoidRoot: bool): usize {
  const end = row + stride;
  let pair = v128.load(row);
  if (avoidRoot) pair = f64x2.replace_lane(pair, 0, -Infinity);
  let max = f64x2.pmax(f64x2.splat(-Infinity), pair);
  for (let offset = row + 16; offset < end; offset += 16) max = f64x2.pmax(max, v128.load(offset));
  max = f64x2.pmax(max, f64x2.shuffle(max, max, 1, 0));
  let offset = row;
  while (!v128.any_true(f64x2.eq(pair, max))) pair = v128.load((offset += 16));
  return ((offset - row) >> 3) + ctz(i64x2.bitmask(f64x2.eq(pair, max)));
}

/**
 * Sets the row of `cycle` to the row of `member` minus `displaced`, or unless `isFirst`, to the
 * maximum of that and its current value. Words that `outermost` (64-bit integers) maps to `member`
 * are remapped to `cycle`, and forbidden as its heads.
 */
export function mergeIntoCycle(
  rows: usize,
  stride: usize,
  outermost: usize,
  cycle: usize,
  member: usize,
  displaced: f64,
  isFirst: bool,
): void {
  const to = rows + cycle * stride;
  const from = rows + member * stride;
  const current = isFirst ? rows : to;
  for (let offset: usize = 0; offset < stride; offset += 16) {
    const old = v128.load(outermost + offset);
    const owner = v128.bitselect(i64x2.splat(cycle), old, i64x2.eq(old, i64x2.splat(member)));
    v128.store(outermost + offset, owner);
    const entering = f64x2.sub(v128.load(from + offset), f64x2.splat(displaced));
    const best = f64x2.pmax(v128.load(current + offset), entering);
    v128.store(
      to + offset,
      v128.bitselect(v128.load(rows + offset), best, i64x2.eq(owner, i64x2.splat(cycle))),
    );
  }
}

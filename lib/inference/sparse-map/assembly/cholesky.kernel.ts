// An upper triangular factor R of `size` rows, `stride` bytes apart from the address `factor`.
// Every row and vector has one padding entry at its end, which these loops may overwrite.

/** x ← R⁻ᵀ x */
export function solveTransposed(factor: usize, stride: usize, size: usize, x: usize): void {
  const end = size << 3;
  for (let i: usize = 0, row = factor; i < end; i += 8, row += stride) {
    const solved = load<f64>(x + i) / load<f64>(row + i);
    const scale = f64x2.splat(solved);
    // Aligned pairs allow store-to-load forwarding. This may clobber x[i], which is stored below.
    for (let j = (i + 8) & ~15; j < end; j += 16) {
      v128.store(x + j, f64x2.sub(v128.load(x + j), f64x2.mul(scale, v128.load(row + j))));
    }
    store<f64>(x + i, solved);
  }
}

/** x ← R⁻¹ x */
export function solve(factor: usize, stride: usize, size: usize, x: usize): void {
  const end = size << 3;
  for (let i = end, row = factor + size * stride; i > 0;) {
    i -= 8;
    row -= stride;
    // Iterate backwards, so that the most recently solved entries are read last.
    let low = f64x2.splat(0);
    let high = low;
    let j = end;
    while (j > i + 40) {
      j -= 32;
      low = f64x2.add(low, f64x2.mul(v128.load(row + j), v128.load(x + j)));
      high = f64x2.add(high, f64x2.mul(v128.load(row + j, 16), v128.load(x + j, 16)));
    }
    low = f64x2.add(low, high);
    let rest = load<f64>(x + i) - f64x2.extract_lane(low, 0) - f64x2.extract_lane(low, 1);
    for (j -= 8; j > i; j -= 8) rest -= load<f64>(row + j) * load<f64>(x + j);
    store<f64>(x + i, rest * (1 / load<f64>(row + i)));
  }
}

/** Rotates the pairs at `upper` and `lower`, and stores them `shift` bytes earlier. */
function rotate(upper: usize, lower: usize, shift: usize, cosine: v128, sine: v128): void {
  const a = v128.load(upper);
  const b = v128.load(lower);
  v128.store(upper - shift, f64x2.add(f64x2.mul(cosine, a), f64x2.mul(sine, b)));
  v128.store(lower, f64x2.sub(f64x2.mul(cosine, b), f64x2.mul(sine, a)));
}

/**
 * Deletes a column, and restores triangular form by Givens rotations. `rhs` holds two right-hand
 * side entries per row, which are rotated with it.
 */
export function remove(factor: usize, stride: usize, size: usize, column: usize, rhs: usize): void {
  const end = size << 3;
  let row = factor;
  for (let i: usize = 0; i < column; i++, row += stride) {
    for (let j = (column + 1) << 3; j < end; j += 16) v128.store(row + j - 8, v128.load(row + j));
  }
  for (let i = (column + 1) << 3; i < end; i += 8, row += stride) {
    const a = load<f64>(row + i);
    const b = load<f64>(row + stride + i);
    const length = Math.sqrt(a * a + b * b);
    const cosine = f64x2.splat(a / length);
    const sine = f64x2.splat(b / length);
    for (let j = i; j < end; j += 16) rotate(row + j, row + stride + j, 8, cosine, sine);
    rotate(rhs + 2 * i - 16, rhs + 2 * i, 0, cosine, sine);
  }
}

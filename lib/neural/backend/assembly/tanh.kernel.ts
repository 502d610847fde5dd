// Element-wise tanh in float32.
import { tanh } from "../../../math/assembly/floats";

/** In place, on the first `byteCount` bytes of memory, rounded up to a multiple of 64. */
export function applyTanh(byteCount: usize): void {
  // Four vectors in each iteration share the constants, which V8 rebuilds in every iteration.
  for (let offset: usize = 0; offset < byteCount; offset += 64) {
    const first = inline.always(tanh(v128.load(offset)));
    const second = inline.always(tanh(v128.load(offset, 16)));
    const third = inline.always(tanh(v128.load(offset, 32)));
    const fourth = inline.always(tanh(v128.load(offset, 48)));
    v128.store(offset, first);
    v128.store(offset, second, 16);
    v128.store(offset, third, 32);
    v128.store(offset, fourth, 48);
  }
}

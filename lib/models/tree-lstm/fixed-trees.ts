// Baseline trees over `n` words, as head arrays.

/** Each word is a child of the root. */
export const flatTree = (n: number): number[] => [-1, ...Array<number>(n).fill(0)];

/** Each word is the child of the next, so a TreeLSTM over it is an LSTM. */
export const leftToRightTree = (n: number): number[] => [
  -1,
  ...Array.from({ length: n }, (_, i) => (i + 2) % (n + 1)),
];

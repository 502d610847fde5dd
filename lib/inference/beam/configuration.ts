import { assertValid } from "../../validation/numbers";

/** A word with its dependents so far. Nodes are immutable, because states share them. */
export interface StackNode {
  /** From 1; 0 is the root. */
  readonly word: number;
  /** The index in the system's `labels` of this dependent's arc label or this word's tag, or -1. */
  readonly label: number;
  /** The dependent last attached on each side, which in a projective tree is the outermost. */
  readonly left: StackNode | null;
  readonly right: StackNode | null;
  /** The next node down the stack, along the buffer, or inwards among a head's dependents. */
  readonly next: StackNode | null;
}

/** The state of a parser, tagger or compressor. Each action creates a new one in O(1). */
export interface Configuration {
  /** The top of the stack. The root is at the bottom. */
  readonly stack: StackNode;
  readonly buffer: StackNode | null;
  /** The number of words shifted so far. */
  readonly read: number;
}

export function createNode(
  word: number,
  label: number,
  left: StackNode | null,
  right: StackNode | null,
  next: StackNode | null,
): StackNode {
  return { word, label, left, right, next };
}

/** A copy of `node` at the front of another list. */
export function prependNode(node: StackNode, next: StackNode | null, label = -1): StackNode {
  return createNode(node.word, label, node.left, node.right, next);
}

export function createConfiguration(wordCount: number): Configuration {
  const isValid = Number.isInteger(wordCount) && wordCount >= 0;
  assertValid(isValid, "The number of words", wordCount, "an integer from 0");
  let buffer: StackNode | null = null;
  for (let word = wordCount; word > 0; word--) buffer = createNode(word, -1, null, null, buffer);
  return { stack: createNode(0, -1, null, null, null), buffer, read: 0 };
}

export function applyShift({ stack, buffer, read }: Configuration, label?: number): Configuration {
  const front = buffer!;
  const top = prependNode(front, stack, label);
  return { stack: top, buffer: front.next, read: Math.max(read, front.word) };
}

export interface StateDescription {
  /** From the root up. */
  readonly stack: number[];
  /** From the front. */
  readonly buffer: number[];
  /** Indexed by word, from 1, with -1 where there is no head yet. */
  readonly heads: number[];
  /** Each word's arc label or tag, indexed like `heads`, with "_" where there is none yet. */
  readonly labels: string[];
}

function listNodes(first: StackNode | null): StackNode[] {
  const nodes: StackNode[] = [];
  for (let node = first; node; node = node.next) nodes.push(node);
  return nodes;
}

export function describeConfiguration(
  state: Configuration,
  names: readonly string[],
): StateDescription {
  const [stack, buffer] = [listNodes(state.stack).reverse(), listNodes(state.buffer)];
  const nodes = [...stack, ...buffer];
  const size = nodes.reduce((max, { word }) => Math.max(max, word), state.read) + 1;
  const heads = new Array<number>(size).fill(-1);
  const labels = new Array<string>(size).fill("_");
  const attach = (head: number, outermost: StackNode | null): void => {
    for (let dependent = outermost; dependent; dependent = dependent.next) {
      heads[dependent.word] = head;
      nodes.push(dependent);
    }
  };
  for (const { word, label, left, right } of nodes) {
    if (label >= 0) labels[word] = names[label];
    attach(word, left);
    attach(word, right);
  }
  const getWord = ({ word }: StackNode): number => word;
  return { stack: stack.map(getWord), buffer: buffer.map(getWord), heads, labels };
}

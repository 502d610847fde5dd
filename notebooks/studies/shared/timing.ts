import { timed } from "treelab/study";

/**
 * Calls `work` `roundCount` times, and returns its last result and its minimum CPU seconds, since
 * JIT compilation and garbage collection only add time. The time is at least 1 µs.
 */
export async function measureMinTime<Value>(
  work: () => Value | Promise<Value>,
  roundCount = 1,
): Promise<[Value, number]> {
  const rounds: [Value, number][] = [];
  while (rounds.length < roundCount) rounds.push(await timed(work));
  const minSeconds = Math.min(...rounds.map(([, seconds]) => seconds));
  return [rounds[roundCount - 1][0], Math.max(1e-6, minSeconds)];
}

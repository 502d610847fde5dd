/** The CPU time of this process so far. */
export function getCpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Returns the result of `task`, and its CPU time in seconds. */
export async function timed<Value>(task: () => Value | Promise<Value>): Promise<[Value, number]> {
  const startSeconds = getCpuSeconds();
  const value = await task();
  return [value, getCpuSeconds() - startSeconds];
}

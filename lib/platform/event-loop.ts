/** Resolves after pending I/O and signals have been handled. It also runs in a browser. */
export function yieldToEventLoop(): Promise<unknown> {
  return new Promise((resolve) => {
    if (typeof setImmediate === "function") return void setImmediate(resolve);
    // Browsers throttle `setTimeout`, to once a second in a background tab, but not messages.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
}

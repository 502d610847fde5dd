/* eslint-disable @typescript-eslint/no-require-imports --
   TensorFlow.js is loaded lazily, and by `require` so that a bundler can resolve it. */
import type * as TensorFlowModule from "@tensorflow/tfjs";
import { startWasmRuntime } from "../../platform/runtime";

export { loadNative } from "../../platform/runtime";

export type TensorFlow = typeof TensorFlowModule;

export const loadTensorFlowCore = (): TensorFlow => require("@tensorflow/tfjs");

/** Starts the WebAssembly backend, which is single-threaded in Node. */
export async function startWasm(tf: TensorFlow): Promise<void> {
  require("@tensorflow/tfjs-backend-wasm");
  const hasStarted = await startWasmRuntime(() => tf.setBackend("wasm"));
  if (!hasStarted) throw new Error("TensorFlow.js could not start its WebAssembly backend.");
}

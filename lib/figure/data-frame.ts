import type { DataFrame } from "danfojs-node";
import memoize from "lodash/memoize";
import type { Row } from "../experiment";
import { loadTensorFlowCore, loadNative } from "../neural/backend/load";
import { requireLazily } from "../platform/lazy-require";
import { requireWithSubstitute } from "../platform/modules";
import { getCell } from "./cells";
import { listColumns } from "./rows";

/**
 * danfo requires tfjs-node as it loads. If that is not the backend, plain TensorFlow.js is
 * substituted for it. In both cases danfo shares one engine with the networks.
 */
const loadDanfo = memoize((): unknown => {
  if (loadNative()) return requireLazily("danfojs-node");
  const exports = loadTensorFlowCore();
  // The WebAssembly backend starts asynchronously, so until a network starts it danfo uses the CPU
  // backend. `firstUse` would make that backend print advice to install tfjs-node.
  Object.assign(exports.backend(), { firstUse: false });
  return requireWithSubstitute("danfojs-node", "@tensorflow/tfjs-node", exports);
});

/** Converts rows to a danfo DataFrame. Its arithmetic is float32, so compute results from rows. */
export function dataFrame(rows: readonly object[]): DataFrame {
  const columns = listColumns(rows as Row[]);
  const cells = rows.map((row) => columns.map((column) => getCell(row as Row, column)));
  const danfo = loadDanfo() as typeof import("danfojs-node");
  return new danfo.DataFrame(cells, { columns });
}

import { requireLazily } from "../../platform/lazy-require";

/** The data of a display message, by MIME type. */
export type MimeBundle = Record<string, unknown> & { "text/plain": string };

export const RECORD_TYPE = "application/vnd.treelab.record+json";
export const PROGRESS_TYPE = "application/vnd.treelab.progress+json";

type DisplayWriter = (message: object, isUpdate: boolean) => void;

/** tslab's internal writer, set only in a cell. Unlike `display`, it takes a MIME bundle. */
function getDisplayWriter(): DisplayWriter | undefined {
  const jupyter = requireLazily.cache[requireLazily.resolve("tslab/dist/jupyter.js")];
  return jupyter?.exports.lastWriteDisplayData ?? undefined;
}

export function isInKernel(): boolean {
  return getDisplayWriter() !== undefined;
}

/** Adds an output to the running cell. With `isUpdate`, replaces the output that has this `id`. */
export function sendDisplayData(
  data: MimeBundle,
  { id, isUpdate = false }: { id?: string; isUpdate?: boolean } = {},
): void {
  getDisplayWriter()!({ data, metadata: {}, transient: { display_id: id } }, isUpdate);
}

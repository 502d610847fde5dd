import { formatSuggestion } from "../../lib/validation/options";
import { decodeText } from "../../lib/treebank";
import { getDataset } from "./catalog";
import { fetchFile, runAvailabilityProbe } from "./download";
import { fetchPackaged, packagedDatasets, type PackagedId } from "./packaged";
import { recordCatalog } from "../recording";

/** The dataset that the runner fetches to test whether public data is available. */
export const PROBE_DATASET: string = "ptb-sample-dependency";

/** Returns the verified bytes of a catalog file, as in `readDataFile("snli", "s1.dev")`. */
export async function readDataFile(id: string, name: string): Promise<Uint8Array> {
  const { files } = getDataset(id);
  const file = files.find((candidate) => candidate.name === name);
  if (!file) {
    const names = files.map((candidate) => candidate.name);
    throw new Error(`${id} has no file "${name}".${formatSuggestion(name, names)}`);
  }
  recordCatalog(id);
  return fetchFile(id, file);
}

export async function readDataText(id: string, name: string): Promise<string> {
  return decodeText(await readDataFile(id, name), `${id}/${name}`);
}

const packagedFileCache = new Map<PackagedId, Buffer[]>();

/** Returns the files of GloVe or WordNet. A process reads and verifies them once. */
export async function readPackagedFiles(id: PackagedId): Promise<Buffer[]> {
  recordCatalog(id);
  if (!packagedFileCache.has(id))
    packagedFileCache.set(id, await fetchPackaged(packagedDatasets[id]));
  return packagedFileCache.get(id)!;
}

/**
 * Returns whether the smallest data file of dataset `id` is cached or can be fetched, and prints
 * the cause if not. Throws if the server stays busy or stalled.
 */
export async function checkDataAvailable(id = PROBE_DATASET): Promise<boolean> {
  const dataFiles = getDataset(id).files.filter(({ split }) => split !== "doc");
  const [smallest] = dataFiles.sort((a, b) => a.bytes - b.bytes);
  return runAvailabilityProbe((options) => fetchFile(id, smallest, options));
}

import { existsSync } from "node:fs";
import sumBy from "lodash/sumBy";
import type { Dataset } from "../../datasets";
import { PROBE_DATASET } from "../../datasets/catalog/data-files";
import { allDatasets, mirrorDataset } from "../../datasets/catalog/mirror";
import { formatSuggestion } from "../../lib/validation/options";
import { CommandError } from "../errors";
import { resolveOutputDirectory } from "../files";
import { PACKAGE_ROOT, type Project, resolveProject, selectNotebooks } from "../project";
import { findRequiredDatasets } from "./required-datasets";

const formatMegabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;
const countBytes = ({ files }: Dataset): number => sumBy(files, "bytes");

function resolveDatasets(name: string): readonly Dataset[] {
  if (name === "all") return allDatasets;
  const ids = allDatasets.map(({ id }) => id);
  const index = ids.indexOf(name.split(":")[0]);
  if (index >= 0) return [allDatasets[index]];
  throw new CommandError(`There is no dataset "${name}".${formatSuggestion(name, ids)}`);
}

function printSizes(datasets: Dataset[]): void {
  const width = Math.max(...datasets.map(({ id }) => id.length));
  for (const dataset of datasets) {
    const size = formatMegabytes(countBytes(dataset)).padStart(9);
    console.log(`  ${dataset.id.padEnd(width)} ${size}  ${dataset.licence}`);
  }
  console.log(`${formatMegabytes(sumBy(datasets, countBytes))} in total, before compression.`);
}

/** `treelab fetch`: writes a mirror of the data of the notebooks that match `filters`. */
export async function fetchMirror(
  project: Project,
  filters: string[],
  { to, data = [], dryRun }: { to?: string; data?: string[]; dryRun?: boolean },
): Promise<void> {
  if (!to && !dryRun) throw new CommandError("--to DIRECTORY is required, except with --dry-run.");
  // Outside a project, use the notebooks that are packaged with treelab.
  const source = existsSync(project.notebooks) ? project : resolveProject(PACKAGE_ROOT);
  const requested = new Set([
    ...[PROBE_DATASET, ...data].flatMap(resolveDatasets),
    ...selectNotebooks(source, filters).flatMap((name) => findRequiredDatasets(source, name)),
  ]);
  const datasets = allDatasets.filter((dataset) => requested.has(dataset));
  printSizes(datasets);
  if (dryRun) return;

  const directory = resolveOutputDirectory(to!);
  let byteCount = 0;
  for (const dataset of datasets) {
    const { written, bytes } = await mirrorDataset(dataset, directory).catch((error: Error) => {
      throw new CommandError(`${error.message}\nRerun the command to resume from ${dataset.id}.`);
    });
    console.log(`✓ ${dataset.id}${written === 0 ? " is up to date" : ""}`);
    byteCount += bytes;
  }
  console.log(`${formatMegabytes(byteCount)} on disk. To use, set TREELAB_MIRROR to ${directory}`);
}

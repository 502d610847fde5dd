// Resolves a user's file, directory or glob to a list of files.
import { existsSync, readdirSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { extname, join, resolve, sep } from "node:path";
import { expand } from "brace-expansion";
import partition from "lodash/partition";
import { glob, isDynamicPattern } from "tinyglobby";
import { formatSuggestion } from "../../lib/validation/options";
import { getWorkingDirectory } from "../../lib/platform/directories";
import { readUserFile } from "./read-file";
import { assertNoSystemOutput, findSplitMentions, getTemplate, SPLITS_HINT } from "./split-names";

export interface FileSearch {
  /** What error messages call the data. */
  noun: string;
  /** Matches the extensions of the data files in a directory. */
  extensions: RegExp;
  /** Matches the start of a data file that has another extension. */
  signature?: RegExp;
  /** Catalog names to suggest for a mistyped path. */
  names: readonly string[];
  /** Whether the file names determine the splits. */
  splitsByName: boolean;
}

/** Code, logs, documents and models, which are often named after a split, as `train.py` is. */
const NON_DATA_EXTENSION =
  /^\.(py|pyc|ipynb|[cm]?[jt]s|sh|bat|ps1|r|pl|slurm|sbatch|log|out|err|md|rst|tex|pdf|html?|ya?ml|toml|ini|cfg|png|jpe?g|svg|model|ckpt|pt|bak|tmp)$|~$/;
const MAX_REPORTED_MEMBERS = 20;

/** Returns the lowercase extension of `path`, ignoring a final `.gz`. */
export function getExtension(path: string): string {
  return extname(path.toLowerCase().replace(/\.gz$/, ""));
}

/** No shell expands the `~` of `--set treebank=~/data`. */
function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, homedir);
}

function resolveUserPath(path: string): string {
  return resolve(getWorkingDirectory(), expandHome(path));
}

export function statUserPath(path: string): Stats | undefined {
  return statSync(resolveUserPath(path), { throwIfNoEntry: false });
}

/**
 * Returns the files with a data extension. A file with another extension is included if it names a
 * split that has no such file, and starts like data: `test.txt` beside `train.csv`, but not notes.
 */
async function listDirectory(directory: string, search: FileSearch): Promise<string[]> {
  const names = await glob("**/*", { cwd: directory, ignore: ["**/not-to-release/**"] });
  // The glob omits broken links. Listing them makes the read fail instead of dropping a split.
  const brokenLinks = readdirSync(directory).filter(
    (name) => !name.startsWith(".") && !existsSync(join(directory, name)),
  );
  const [dataNames, otherNames] = partition([...names, ...brokenLinks], (name) =>
    search.extensions.test(getExtension(name)),
  );
  const coveredSplits = new Set(dataNames.map((name) => findSplitMentions(name).at(-1)));
  const isMissingSplit = (name: string): boolean => {
    const split = findSplitMentions(name).at(-1);
    return !!split && !coveredSplits.has(split) && !NON_DATA_EXTENSION.test(getExtension(name));
  };
  const hasUserSplit = coveredSplits.has("train") && coveredSplits.has("test");
  const templates = new Set(hasUserSplit ? [] : dataNames.map(getTemplate));
  const extraNames = dataNames.length === 0 ? otherNames.filter(isMissingSplit) : [];
  for (const name of search.splitsByName && dataNames.length > 0 ? otherNames : []) {
    if (!isMissingSplit(name)) continue;
    const path = join(directory, name);
    // Without its byte order mark and NUL bytes, UTF-16 matches too.
    const start = (await readUserFile(path).catch(() => "")).slice(0, 2 ** 14).toString();
    if (search.signature?.test(start.replace(/[\0\uFEFF\uFFFD]/g, ""))) extraNames.push(name);
    else if (templates.has(getTemplate(name))) {
      throw new Error(`${path} is named like a split, but is not a ${search.noun}. ${SPLITS_HINT}`);
    }
  }
  if (dataNames.length + extraNames.length === 0) {
    throw new Error(`${directory} contains no files of a ${search.noun}. Name them with a glob.`);
  }
  return [...dataNames, ...extraNames].map((name) => join(directory, name));
}

/** Returns the files of a file, a directory or a glob without braces. */
async function matchMember(member: string, search: FileSearch): Promise<string[]> {
  const stats = statUserPath(member);
  if (stats?.isDirectory()) return listDirectory(resolveUserPath(member), search);
  if (stats) return [resolveUserPath(member)];
  // The glob library reads `(1)` as a group.
  const pattern = member.replace(/[()]/g, "\\$&");
  if (!isDynamicPattern(pattern)) return [];
  const options = { cwd: getWorkingDirectory(), absolute: true, expandDirectories: false };
  return (await glob(pattern, options)).map((path) => resolve(path));
}

/** Returns the sorted absolute paths that `path` matches. Every brace member must match a file. */
export async function findFiles(path: string, search: FileSearch): Promise<string[]> {
  const { noun, names } = search;
  if (typeof path !== "string") {
    throw new TypeError(`The path of a ${noun} must be a string. Join paths as {one,another}.`);
  }
  if (path.trim() === "") throw new Error(`The name or path of a ${noun} cannot be empty.`);
  // The glob library's own ranges drop the zeros of {02..21}.
  const members = statUserPath(path) ? [path] : expand(expandHome(path).replaceAll(sep, "/"));
  const files = new Set<string>();
  const unmatchedMembers: string[] = [];
  for (const member of members) {
    const matches = await matchMember(member, search);
    for (const match of matches) files.add(match);
    if (matches.length === 0 && unmatchedMembers.push(member) > MAX_REPORTED_MEMBERS) break;
  }
  if (members.length > 1 && unmatchedMembers.length > 0) {
    const list = unmatchedMembers.map((member, i) => (i < MAX_REPORTED_MEMBERS ? member : "…"));
    throw new Error(`In "${path}", no file matches ${list.join(", ")}.`);
  }
  if (files.size === 0) {
    throw new Error(
      `"${path}" is not a ${noun} in the catalog, and no file matches ${resolveUserPath(path)}.` +
        formatSuggestion(path, ["sample", ...names]),
    );
  }
  const sortedFiles = [...files].sort();
  if (!members.every((member) => statUserPath(member)?.isFile())) assertNoSystemOutput(sortedFiles);
  return sortedFiles;
}

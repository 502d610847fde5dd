// Installs the locked dependencies, if they are missing or outdated.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const readLockedPackages = (lockfile) => JSON.parse(readFileSync(lockfile, "utf8")).packages;

/** Returns the npm arguments that update node_modules, or undefined if it is up to date. */
export function getInstallCommand(root) {
  if (!existsSync(join(root, "node_modules"))) return ["ci"];
  // npm writes this lockfile last, so an interrupted install has none.
  const lockfile = join(root, "node_modules/.package-lock.json");
  const installed = existsSync(lockfile) ? readLockedPackages(lockfile) : {};
  const isCurrent = Object.entries(readLockedPackages(join(root, "package-lock.json"))).every(
    ([path, { version, optional }]) =>
      path in installed ? installed[path].version === version : path === "" || optional,
  );
  // `ci` would first delete node_modules, which a running kernel may be using.
  return isCurrent ? undefined : ["install", "--no-save"];
}

export function installDependencies(root) {
  const command = getInstallCommand(root);
  if (!command) return;
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error("Dependencies are missing. Run this through npm, as in `npm start`.");
  console.log("Installing dependencies, which can take a minute or two…");
  // Skip install scripts, because tfjs-node's downloads a binary from outside the registry.
  const flags = ["--ignore-scripts", "--include=dev", "--no-audit", "--no-fund"];
  // npm's warnings concern transitive dependencies, so users cannot act on them.
  const args = [npm, ...command, ...flags, "--loglevel=error"];
  execFileSync(process.execPath, args, { cwd: root, stdio: "inherit" });
}

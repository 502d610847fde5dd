#!/usr/bin/env node
// The `treelab` command, which every npm script runs. It imports no package, so that it works
// before the dependencies are installed.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "./build.mjs";
import { installDependencies } from "./install.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const isCheckout = existsSync(join(root, "tsconfig.build.json"));
// npm runs `prepare` in the middle of an install, and a second install must not start there.
const isInstalling =
  process.env.npm_lifecycle_event === "prepare" && existsSync(join(root, "node_modules"));

try {
  if (!process.features.require_module) {
    throw new Error(`treelab needs Node 20.19, 22.12 or later; this is ${process.version}.`);
  }
  if (isCheckout && !isInstalling) installDependencies(root);
  if (isCheckout) await build(root);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
if (process.argv[2] !== "build") await import("../dist/environment/cli.js");

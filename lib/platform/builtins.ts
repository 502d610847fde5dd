// Node functions for the directories that may not import `node:` modules.
export { existsSync } from "node:fs";
export { inspect } from "node:util";

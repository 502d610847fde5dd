import { createRequire } from "node:module";

/** Loads a large package on first use. It is synchronous, so that `show` needs no `await`. */
export const requireLazily: NodeJS.Require = createRequire(__filename);

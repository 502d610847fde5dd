import { readFileSync } from "node:fs";
import { Module } from "node:module";
import { compileFunction } from "node:vm";
import { requireLazily } from "./lazy-require";

/** Evaluates a bundled UMD package with `globals` in scope, leaving `globalThis` unchanged. */
export function evaluatePackage<Exports>(name: string, globals: object): Exports {
  const scope = { ...globals, module: { exports: {} } };
  const source = readFileSync(requireLazily.resolve(name), "utf8");
  compileFunction(source, Object.keys(scope))(...Object.values(scope));
  return scope.module.exports as Exports;
}

/** Loads the package `name`, with `exports` substituted for its `dependency` while it loads. */
export function requireWithSubstitute(name: string, dependency: string, exports: object): unknown {
  const path = requireLazily.resolve(dependency);
  requireLazily.cache[path] = Object.assign(new Module(path), { exports, loaded: true });
  try {
    return requireLazily(name);
  } finally {
    delete requireLazily.cache[path];
  }
}

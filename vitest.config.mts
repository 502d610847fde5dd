import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{lib,datasets,environment,notebooks}/**/*.test.ts"],
    // The default leaves a core free, which on two cores is half of them.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});

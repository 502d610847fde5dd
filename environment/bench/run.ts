import { program } from "commander";
import { BENCHMARKS } from "./benchmarks";
import { reportEnvironment } from "./environment";
import { reportBenchmarks } from "./report";
import { reportScaling, SCALING_MODELS } from "./scaling";
import { reportTreeLstm } from "./tree-lstm";

/** Returns the items whose name contains `words`, ignoring case. Throws if there is none. */
function filterByName<Item extends { name: string }>(items: Item[], words: string[]): Item[] {
  const filter = words.join(" ").toLowerCase();
  const matches = items.filter(({ name }) => name.toLowerCase().includes(filter));
  if (matches.length > 0) return matches;
  const names = items.map(({ name }) => name).join("; ");
  throw new Error(`No benchmark matches "${filter}". The benchmarks are: ${names}.`);
}

program
  .name("npm run bench --")
  .description("Times inference, reading and the models against their targets.")
  .argument("[name...]", "run only the benchmarks whose name contains this text")
  .action((words: string[]) => reportBenchmarks(filterByName(BENCHMARKS, words)));
program
  .command("environment")
  .description("importing, a notebook's first cell, and two workers against one")
  .action(reportEnvironment);
program
  .command("scaling [model...]")
  .description("time and memory at one and ten times the size of EWT")
  .action((words: string[]) => reportScaling(filterByName(SCALING_MODELS, words)));
program
  .command("treelstm [trees...]")
  .description("one epoch of SST for each kind of tree")
  .action(reportTreeLstm);

program.parseAsync().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});

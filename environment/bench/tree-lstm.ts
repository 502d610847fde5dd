// `npm run bench -- treelstm [trees]`: one epoch of binary SST with GloVe and the default settings.
// An epoch is too long to repeat in rounds, so it is timed once, including JIT warm-up.
import { loadLabelled, loadWordVectors } from "../../datasets";
import { trainTreeLstm, type TreeChoice } from "../../lib/models";
import { reportTarget } from "./report";

const MAX_SECONDS = 30;
const DEFAULT_CHOICES: TreeChoice[] = ["latent", "attention", "left-to-right", "flat"];

export async function reportTreeLstm(choices: TreeChoice[]): Promise<void> {
  const [{ train }, vectors] = [await loadLabelled("sst"), await loadWordVectors("glove")];
  console.log(`CPU time on one thread, for an epoch of ${train.length} sentences.`);
  for (const trees of choices.length > 0 ? choices : DEFAULT_CHOICES) {
    const { history } = await trainTreeLstm(train, { vectors, trees, epochs: 1 });
    const [{ cpuSeconds, support, subtrees }] = history;
    const work = `${support.toFixed(1)} trees per sentence, ${subtrees.toFixed(1)} nodes per word`;
    const time = `${trees.padEnd(16)}${cpuSeconds.toFixed(1).padStart(6)} s`;
    reportTarget(`${time}   ${work}, target ${MAX_SECONDS} s`, cpuSeconds <= MAX_SECONDS);
  }
}

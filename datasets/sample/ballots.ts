// A generated task whose label is a simple function of one particular tree.
import { type Random, seededRandom } from "../../lib/math";
import { SPLITS, type Treebank, createTreebank } from "../splits";

export interface Ballot {
  words: string[];
  label: "yes" | "no";
  /** Each vote's head is the instruction with its letter, and each instruction's is the root. */
  heads: number[];
}

const LETTERS = [..."abcdefghij"];
const VOTER_COUNTS = [3, 5];
const SIZES = { train: 16_000, dev: 500, test: 1000 };

function sampleBallot(random: Random): Ballot {
  const voters = random
    .shuffled(LETTERS)
    .slice(0, random.pick(VOTER_COUNTS))
    .map((letter) => ({
      vote: `${random.pick(["yes", "no"])}:${letter}`,
      // With equal probabilities, a vote alone would be uninformative and give no initial gradient.
      instruction: `${random.pick(["keep", "keep", "flip"])}:${letter}`,
    }));
  const words = random.shuffled(voters.flatMap(({ vote, instruction }) => [vote, instruction]));
  const yesVotes = voters.filter(
    ({ vote, instruction }) => vote.startsWith("yes") === instruction.startsWith("keep"),
  );
  const instructions = new Map(voters.map(({ vote, instruction }) => [vote, instruction]));
  return {
    words,
    label: 2 * yesVotes.length > voters.length ? "yes" : "no",
    heads: [-1, ...words.map((word) => words.indexOf(instructions.get(word) ?? "") + 1)],
  };
}

/**
 * Returns shuffled words such as "flip:c no:a yes:c keep:a …". Each letter has one vote, and one instruction
 * to keep or to flip it. The label is the majority after applying the instructions.
 */
export function loadBallots(): Treebank<Ballot> {
  return createTreebank("ballots", (split) => {
    const random = seededRandom(SPLITS.indexOf(split));
    return Array.from({ length: SIZES[split] }, () => sampleBallot(random));
  });
}

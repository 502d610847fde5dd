import { requireLazily } from "../../platform/lazy-require";

/** Calls `run` in a simulated cell, and returns the display messages that it sent. */
export async function runInCell(run) {
  const jupyter = requireLazily("tslab/dist/jupyter.js");
  const messages = [];
  jupyter.lastWriteDisplayData = (message, isUpdate) =>
    messages.push({ ...JSON.parse(JSON.stringify(message)), isUpdate });
  try {
    await run();
  } finally {
    jupyter.lastWriteDisplayData = null;
  }
  return messages;
}

export const rows = ["ar", "cs", "de", "en"].flatMap((language, i) => [
  { language, init: "concave", accuracy: 35 + 2 * i },
  { language, init: "uniform", accuracy: 30 + i },
]);

export const claimOptions = {
  claim: "Concave <b>starts</b> help",
  paper: 9.8,
  rows,
  variant: { init: "concave" },
  baseline: { init: "uniform" },
  measure: "accuracy",
  over: "language",
};

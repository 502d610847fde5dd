import type { Random } from "../../math/random";
import type { Chart } from "./chart";
import { internDerivation, releaseDerivation } from "./derivation";
import { sampleAcceptance, scoreFragment, scoreProposal, scoreTarget } from "./predictive";
import { type Chain, resizeTable, addCustomer, removeCustomer } from "./seating";

const tableSizes: number[] = [];
const opened: number[] = [];

/**
 * Proposes a new derivation of one sentence from the forest in `chart`, and returns whether the
 * Metropolis–Hastings test accepted it. Unless `isCorrected`, it is kept even if rejected.
 */
export function resampleBlocked(
  chain: Chain,
  sentence: number,
  chart: Chart,
  random: Random,
  isCorrected: boolean,
): boolean {
  const { grammar, derivations } = chain;
  const current = derivations[sentence];
  let logCurrent = 0;
  for (let k = current.length - 1; k >= 0; k--) {
    tableSizes[k] = removeCustomer(chain, current[k], random);
    logCurrent += scoreFragment(grammar, current[k]);
  }

  chart.computeInside(grammar);
  const proposed = internDerivation(grammar, chart.sample(random));
  const logProposed = scoreTarget(grammar, proposed, random, opened);
  const logRatio =
    logProposed + scoreProposal(grammar, current) - logCurrent - scoreProposal(grammar, proposed);
  const isAccepted = sampleAcceptance(logRatio, random);

  if (isAccepted || !isCorrected) {
    for (let k = 0; k < proposed.length; k++) addCustomer(chain, proposed[k], opened[k], random);
    derivations[sentence] = proposed;
    releaseDerivation(grammar, current);
  } else {
    for (let k = 0; k < current.length; k++)
      resizeTable(chain, current[k], tableSizes[k] - 1, tableSizes[k]);
    releaseDerivation(grammar, proposed);
  }
  return isAccepted;
}

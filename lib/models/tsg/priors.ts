// The options of the prior, which both trainers accept.
import { assertValid } from "../../validation/numbers";
import * as option from "../../validation/schema";

export const PRIOR_SCHEMA = {
  /** Default "pitman-yor". The paper uses "dirichlet". */
  prior: option.oneOf(["dirichlet", "pitman-yor"]).default("pitman-yor"),
  /** With "sampled", the default, the next three options are only initial values. */
  hyperparameters: option.oneOf(["sampled", "fixed"]).default("sampled"),
  /** α, or the Pitman–Yor b. Default 1. */
  concentration: option.number((b) => b >= 1e-9 && b <= 1e9, "from 1e-9 to 1e9").default(1),
  /** The Pitman–Yor a. Default 0.5, or 0 for "dirichlet". */
  discount: option.number(),
  /** s: the probability that P₀ leaves a node as a substitution site. Default 0.5. */
  stop: option.number((s) => s >= 1e-9 && s < 1, "from 1e-9 to below 1").default(0.5),
};

type ParsedPrior = option.Settings<typeof PRIOR_SCHEMA>;
export type PriorSettings = ParsedPrior & { discount: number };
export type Prior = PriorSettings["prior"];

/** The default and the range of `discount` depend on `prior`. */
export function resolveDiscount<Settings extends ParsedPrior>(
  settings: Settings,
): Settings & PriorSettings {
  const { prior, discount: a = prior === "dirichlet" ? 0 : 0.5 } = settings;
  if (prior === "dirichlet") assertValid(a === 0, "discount", a, '0 for the prior "dirichlet"');
  else assertValid(a >= 1e-6 && a < 1, "discount", a, "from 1e-6 to below 1");
  return { ...settings, discount: a };
}

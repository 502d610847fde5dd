import { checkOptions } from "../../validation/options";
import { createSolverFactory, type SolverFactory } from "../chart/cache";
import type { Family } from "../distribution";
import { MAX_SCORE, scoreTable } from "../scores";
import type { Table } from "../table";
import { describeGrammar, type Production } from "./chart";

/** `parent → children` or `parent → word`, with a log-weight that defaults to 0. */
export type Rule = { readonly parent: string; readonly score?: number } & (
  | { readonly children: readonly string[]; readonly word?: undefined }
  | { readonly word: string; readonly children?: undefined }
);

function formatRule({ parent, children, word }: Rule): string {
  return `${parent} → ${children?.join(" ") ?? JSON.stringify(word)}`;
}

function getRuleKey({ parent, children, word }: Rule): string {
  return JSON.stringify([parent, children ?? word]);
}

function assertWellFormed(rule: Rule, position: number): void {
  const { parent, children, word } = rule;
  const isPhrasal = Array.isArray(children) && children.length > 0 && word === undefined;
  if (typeof parent !== "string" || !(isPhrasal || (typeof word === "string" && !children)))
    throw new TypeError(
      `Rule ${position} needs a parent, and either 1 or more children or a word.`,
    );
}

/** Returns the symbols, with the child of each unary rule before its parent. */
function sortSymbolsTopologically(rules: readonly Rule[]): string[] {
  const unaryChildren = new Map(rules.map(({ parent }) => [parent, new Set<string>()]));
  for (const rule of rules) {
    const unknown = rule.children?.find((child) => !unaryChildren.has(child));
    if (unknown !== undefined) {
      const hint = "A word needs a rule { parent, word }.";
      throw new Error(`"${unknown}" in ${formatRule(rule)} has no rule. ${hint}`);
    }
    if (rule.children?.length === 1) unaryChildren.get(rule.parent)!.add(rule.children[0]);
  }
  const ordered = new Set<string>();
  while (unaryChildren.size > 0) {
    const ready = [...unaryChildren].filter(([, children]) =>
      [...children].every((child) => ordered.has(child)),
    );
    if (ready.length === 0) {
      const symbols = [...unaryChildren.keys()].join(", ");
      throw new Error(`Unary rules form a cycle among ${symbols}, so the trees are unbounded.`);
    }
    for (const [symbol] of ready) {
      ordered.add(symbol);
      unaryChildren.delete(symbol);
    }
  }
  return [...ordered];
}

/** A grammar without its scores. Grammars that share one also share their compiled charts. */
export class GrammarStructure implements Family {
  readonly structureName = "parse of these words";
  readonly symbols: readonly string[];
  readonly symbolIds: ReadonlyMap<string, number>;
  /** The rules with children, in the order in which the chart reads their scores. */
  readonly phrasal: readonly number[];
  readonly getSolver: SolverFactory;
  private readonly positions = new Map<string, number>();

  constructor(
    rules: readonly Rule[],
    readonly start: string,
  ) {
    rules.forEach((rule, position) => {
      assertWellFormed(rule, position);
      if (this.positions.has(getRuleKey(rule)))
        throw new Error(`The grammar has ${formatRule(rule)} twice.`);
      this.positions.set(getRuleKey(rule), position);
    });
    this.symbols = sortSymbolsTopologically(rules);
    this.symbolIds = new Map(this.symbols.map((symbol, getId) => [symbol, getId]));
    if (!this.symbolIds.has(start))
      throw new Error(`No rule rewrites the start symbol, "${start}".`);

    const getId = (symbol: string): number => this.symbolIds.get(symbol)!;
    const productions = rules.flatMap(({ parent, children }, position): Production[] =>
      children ? [{ parent: getId(parent), children: children.map(getId), position }] : [],
    );
    const { description, order } = describeGrammar(productions, getId(start));
    this.phrasal = order;
    this.getSolver = createSolverFactory(description);
  }

  /** Returns the rule's index in the grammar's list, or −1. */
  findRule(rule: Rule): number {
    return this.positions.get(getRuleKey(rule)) ?? -1;
  }
}

/** A weighted context-free grammar. */
export class Grammar {
  /** The scores of `structure.phrasal`. @internal */
  readonly phrasalScores: Table;

  constructor(
    readonly rules: readonly Rule[],
    /** @internal */ readonly structure: GrammarStructure,
  ) {
    const invalid = rules.find(
      ({ score = 0 }) => typeof score !== "number" || !(score <= MAX_SCORE),
    );
    if (invalid) throw new RangeError(`The score of ${formatRule(invalid)} is ${invalid.score}.`);
    const { phrasal } = structure;
    this.phrasalScores = scoreTable([phrasal.length], (i) => rules[phrasal[i]].score ?? 0);
  }

  /** The symbols, in the order of the third index of a parse's marginals. */
  get symbols(): readonly string[] {
    return this.structure.symbols;
  }

  /** The same rules with new scores, as after an M-step. Reuses the compiled charts. */
  withScores(score: (rule: Rule, position: number) => number): Grammar {
    const rules = this.rules.map((rule, position) => ({ ...rule, score: score(rule, position) }));
    return new Grammar(rules, this.structure);
  }
}

/**
 * Creates a weighted grammar. A rule has a word, or one or more children, and unary rules must not
 * form a cycle. `start` defaults to the first rule's parent.
 *
 * @example
 * contextFreeGrammar([
 *   { parent: "S", children: ["S", "S"], score: Math.log(0.4) },
 *   { parent: "S", word: "a", score: Math.log(0.6) },
 * ]);
 */
export function contextFreeGrammar(
  rules: readonly Rule[],
  options: { start?: string } = {},
): Grammar {
  checkOptions("contextFreeGrammar", options, ["start"]);
  if (!Array.isArray(rules) || rules.some((rule) => typeof rule !== "object" || rule === null)) {
    throw new TypeError(
      "contextFreeGrammar takes an array of rules, each an object, such as " +
        '[{ parent: "S", children: ["N", "V"] }, { parent: "N", word: "owls" }].',
    );
  }
  if (rules.length === 0) throw new RangeError("A grammar needs at least one rule.");
  const copies = rules.map((rule) => ({ ...rule }));
  return new Grammar(copies, new GrammarStructure(copies, options.start ?? copies[0].parent));
}

import { checkOptions } from "../../validation/options";
import {
  compareOutermostFirst,
  type PartialBracketing,
  createNonCrossingFilter,
} from "../bracketings";
import { Distribution, type OffsetFilter, type Scored } from "../distribution";
import { assertCount, scoreTable } from "../scores";
import type { Derivation } from "../solver";
import { SpanTable, type Table } from "../table";
import type { Grammar, Rule } from "./grammar";

/** The same shape as a treebank's tree. A word's parent has no other child. */
export interface ParseTree {
  label: string;
  children: (ParseTree | string)[];
}

export interface Parse {
  readonly tree: ParseTree;
}

/** The distribution over the parses of a sentence. Marginals are indexed (start, end, symbol). */
export class Parses extends Distribution<Parse, SpanTable, PartialBracketing, Parse | ParseTree> {
  constructor(
    readonly grammar: Grammar,
    readonly words: readonly string[],
    /** For each cell of the table of word scores, the position of its rule, or −1. */
    private readonly wordRules: readonly number[],
    tables: readonly [SpanTable, Table, Table],
  ) {
    super(grammar.structure, grammar.structure.getSolver(tables), tables);
  }

  /** @internal */
  toStructure({ parts, score }: Derivation): Scored<Parse> {
    const constituents = this.getPartIndices(parts);
    // Over one span, a parent's symbol has a higher number than its child's.
    constituents.sort(
      (first, second) => compareOutermostFirst(first, second) || second[2] - first[2],
    );
    const nodes = constituents.map(([start, end, symbol]) => {
      const tree: ParseTree = { label: this.grammar.symbols[symbol], children: [] };
      return { start, end, tree };
    });
    const ancestors: typeof nodes = [];
    for (const node of nodes) {
      while (ancestors.length > 0 && ancestors.at(-1)!.end <= node.start) ancestors.pop();
      ancestors.at(-1)?.tree.children.push(node.tree);
      ancestors.push(node);
    }
    for (const { start, tree } of nodes)
      if (tree.children.length === 0) tree.children.push(this.words[start]);
    return { tree: nodes[0].tree, score };
  }

  /** The expected count of each of `grammar.rules`: the E-step of inside–outside. */
  ruleCounts(): number[] {
    const [, phrasal, lexical] = this.allMarginals();
    const counts = this.grammar.rules.map(() => 0);
    this.grammar.structure.phrasal.forEach((position, i) => (counts[position] = phrasal.values[i]));
    this.wordRules.forEach((position, cell) => {
      if (position >= 0) counts[position] += lexical.values[cell];
    });
    return counts;
  }

  protected computeLogWeight(parse: Parse | ParseTree): number {
    const tree = "tree" in parse ? parse.tree : parse;
    const { structure } = this.grammar;
    const [constituents, phrasal, lexical] = this.tables;
    const words: string[] = [];
    const applications: { rule: Rule; start: number; end: number }[] = [];
    const pending: (ParseTree | string | (() => void))[] = [tree];
    for (let next; (next = pending.pop()) !== undefined;) {
      if (typeof next === "function") next();
      else if (typeof next === "string") words.push(next);
      else {
        const application = { rule: getNodeRule(next), start: words.length, end: 0 };
        applications.push(application);
        pending.push(() => (application.end = words.length), ...next.children.toReversed());
      }
    }
    if (JSON.stringify(words) !== JSON.stringify(this.words)) {
      throw new Error(`The tree is over "${words.join(" ")}", not "${this.words.join(" ")}".`);
    }
    if (
      tree.label !== structure.start ||
      applications.some(({ rule }) => structure.findRule(rule) < 0)
    )
      return -Infinity;
    return applications.reduce((total, { rule, start, end }) => {
      const symbol = structure.symbolIds.get(rule.parent)!;
      const ruleScore = rule.children
        ? phrasal.at(structure.phrasal.indexOf(structure.findRule(rule)))
        : lexical.at(start, symbol);
      return total + constituents.at(start, end, symbol) + ruleScore;
    }, 0);
  }

  protected createEvidenceFilter(evidence: PartialBracketing): OffsetFilter {
    return createNonCrossingFilter(this.tables[0], evidence);
  }

  protected override explainInfeasibility(): string {
    const symbolCount = this.grammar.symbols.length;
    const unknown = this.words.find((_, i) =>
      this.wordRules.slice(i * symbolCount, (i + 1) * symbolCount).every((rule) => rule < 0),
    );
    if (unknown !== undefined) return `no rule generates the word ${JSON.stringify(unknown)}`;
    const { start } = this.grammar.structure;
    return `no allowed rules lead from ${start} to "${this.words.join(" ")}"`;
  }
}

/** The rule applied at a node. One that mixes words and phrases matches no rule of any grammar. */
function getNodeRule({ label: parent, children }: ParseTree): Rule {
  if (children.length === 1 && typeof children[0] === "string")
    return { parent, word: children[0] };
  const isPhrasal = children.every((child) => typeof child !== "string");
  return { parent, children: isPhrasal ? children.map((child) => (child as ParseTree).label) : [] };
}

/**
 * The parses of `words`, in O(n³ · rules) time. With rule scores that are log-probabilities, log Z
 * is the log-probability of the sentence. `constituents` adds a score to each labelled span.
 */
export function parses(
  grammar: Grammar,
  words: readonly string[],
  options: { constituents?: (start: number, end: number, symbol: string) => number } = {},
): Parses {
  checkOptions("parses", options, ["constituents"]);
  if (!grammar?.structure)
    throw new TypeError("grammar must be returned by contextFreeGrammar(rules).");
  if (!Array.isArray(words)) throw new TypeError("words must be an array of strings.");
  assertCount("The number of words", words.length);
  const { symbols, structure, rules } = grammar;
  const scoreConstituent = options.constituents || (() => 0);
  const shape = [words.length + 1, words.length + 1, symbols.length];
  const { values } = scoreTable(shape, (start, end, symbol) =>
    start < end ? scoreConstituent(start, end, symbols[symbol]) : -Infinity,
  );
  const wordRules = words.flatMap((word) =>
    symbols.map((parent) => structure.findRule({ parent, word })),
  );
  const lexical = scoreTable([words.length, symbols.length], (i, symbol) => {
    const position = wordRules[i * symbols.length + symbol];
    return position < 0 ? -Infinity : (rules[position].score ?? 0);
  });
  const spans = new SpanTable(shape, values);
  return new Parses(grammar, [...words], wordRules, [spans, grammar.phrasalScores, lexical]);
}

import { checkOptions } from "../../validation/options";
import { quote } from "../../validation/quote";
import { FormatError } from "../errors";
import { BOM, Lexer, TokenCode } from "./lexer";
import type { Tree } from "../tree";
import { removeWordIndices } from "./word-indices";

export interface ParseBracketsOptions {
  /** The file's name, for errors and for each tree's `origin`. */
  source?: string;
  /**
   * Reads a parser's output as EVALB does: each line is one parse, a blank line is a failed parse,
   * and several trees on a line are the fragments of one.
   */
  onePerLine?: boolean;
}

/** SGML around the trees, as in the Chinese Treebank: `<S ID=7>`, `<DATE>1996-01-02</DATE>`. */
const MARKUP = /^<[A-Za-z/?!].*>$/;
/** Starts each line of the copyright banner in the Penn Treebank's Brown and Switchboard files. */
const BANNER_PREFIX = "*x*";

class BracketReader {
  readonly trees: Tree[] = [];
  /** For each open bracket, its label and the index of its first child in `completedNodes`. */
  private readonly labels: string[] = [];
  private readonly starts: number[] = [];
  private readonly completedNodes: (Tree | string)[] = [];
  line = 0;
  /** The last line that had markup or a banner. */
  markupLine = 0;
  private treeLine = 0;
  /** An extra ")" splits a tree into indented fragments, so errors cite the last unindented tree. */
  private unindentedTree = { column: Infinity, line: 0 };
  private readonly lexer: Lexer;

  constructor(
    text: string,
    private readonly source?: string,
  ) {
    this.lexer = new Lexer(text, "brackets");
  }

  private fail(reason: string, line: number = this.line): never {
    throw new FormatError(reason, line, this.source);
  }

  /** Reads the next line. Returns false at the end of the text. */
  readLine(): boolean {
    const { lexer } = this;
    if (!lexer.hasLine()) return false;
    this.line++;
    let token = lexer.readToken();
    if (typeof token === "string" && token.startsWith(BOM))
      token = token.slice(1) || lexer.readToken();
    for (; ; token = lexer.readToken()) {
      if (typeof token === "string" && this.labels.length === 0) token = this.skipMarkup(token);
      if (typeof token === "string") this.addText(token);
      else if (token === TokenCode.Close) this.closeBracket();
      else if (token <= TokenCode.Open) this.openBracket(TokenCode.Open - token);
      else return true;
    }
  }

  /** Consumes text outside a tree, which must be markup or a banner, and returns the next token. */
  private skipMarkup(first: string): TokenCode {
    const isBanner = first.startsWith(BANNER_PREFIX);
    let text = first;
    let token = this.lexer.readToken();
    while (typeof token === "string" || (isBanner && token <= TokenCode.Close)) {
      text += ` ${token}`;
      token = this.lexer.readToken();
    }
    if (!(isBanner ? text.endsWith(BANNER_PREFIX) : MARKUP.test(text))) {
      this.fail(`unexpected text ${quote(first)} outside any tree.`);
    }
    this.markupLine = this.line;
    return token;
  }

  /** Array literals have no spare capacity, and V8 can pretenure them in the old generation. */
  private takeChildren(count: number): (Tree | string)[] {
    const { completedNodes } = this;
    if (count === 1) return [completedNodes.pop()!];
    if (count !== 2) return completedNodes.splice(completedNodes.length - count);
    const second = completedNodes.pop()!;
    return [completedNodes.pop()!, second];
  }

  private openBracket(column: number): void {
    if (this.labels.length === 0) {
      this.treeLine = this.line;
      if (column <= this.unindentedTree.column) this.unindentedTree = { column, line: this.line };
    } else if (this.completedNodes.length > 0) {
      const previous = this.completedNodes[this.completedNodes.length - 1];
      if (typeof previous === "string") {
        this.fail(`expected ")" after the word ${quote(previous)}, found "(".`);
      }
    }
    this.labels.push("");
    this.starts.push(this.completedNodes.length);
  }

  private addText(token: string): void {
    const top = this.labels.length - 1;
    const label = this.labels[top];
    if (this.completedNodes.length > this.starts[top]) {
      const previous = this.completedNodes[this.completedNodes.length - 1];
      this.fail(
        typeof previous === "string"
          ? `a tag with several words: ${quote(`(${label} ${previous} ${token}`)}.`
          : `unexpected text ${quote(token)}: each word must have a tag.`,
      );
    }
    if (label === "") this.labels[top] = token;
    else this.completedNodes.push(token);
  }

  private closeBracket(): void {
    const label = this.labels.pop();
    if (label === undefined) {
      const reason = `unbalanced brackets: an unmatched ")" on line ${this.line}.`;
      this.fail(reason, this.unindentedTree.line || this.line);
    }
    const children = this.takeChildren(this.completedNodes.length - this.starts.pop()!);
    if (children.length === 0) {
      if (label !== "") this.fail(`a tag with no word: ${quote(`(${label})`)}.`);
      // The inner pair of a failed parse, `(())`.
      if (this.labels.length === 1 && this.labels[0] === "" && this.completedNodes.length === 0)
        return;
      if (this.labels.length > 0)
        this.fail('empty brackets "()". Write a parenthesis as -LRB- or -RRB-.');
    }
    if (this.labels.length === 0) this.addTree({ label, children });
    else if (label !== "") this.completedNodes.push({ label, children });
    else {
      const reason = `unbalanced brackets or a missing label: an unlabelled bracket closes inside this tree, on line ${this.line}.`;
      this.fail(reason, this.treeLine);
    }
  }

  private addTree(tree: Tree): void {
    const plainTree = removeWordIndices(tree, (reason) => this.fail(reason, this.treeLine));
    this.trees.push(this.setOrigin(plainTree, this.treeLine));
  }

  setOrigin(tree: Tree, line: number): Tree {
    if (this.source !== undefined) tree.origin = { source: this.source, line };
    return tree;
  }

  assertBalanced(): void {
    const missingCount = this.labels.length;
    if (missingCount > 0)
      this.fail(`unbalanced brackets: this tree is missing ${missingCount} ")".`, this.treeLine);
  }
}

/** Reads Penn Treebank brackets, on one line or indented. Invalid input throws a `FormatError`. */
export function parseBrackets(text: string, options: ParseBracketsOptions = {}): Tree[] {
  checkOptions("parseBrackets", options, ["source", "onePerLine"]);
  const { source, onePerLine } = options;
  const reader = new BracketReader(text, source);
  const parses: Tree[] = [];
  while (reader.readLine()) {
    if (!onePerLine) continue;
    reader.assertBalanced();
    const trees = reader.trees.splice(0);
    if (trees.length === 0 && reader.markupLine === reader.line) continue;
    // The fragments get one wrapper, which replaces their unlabelled wrappers.
    const children = trees.flatMap(({ label, children }) =>
      label ? { label, children } : children,
    );
    parses.push(
      trees.length === 1 ? trees[0] : reader.setOrigin({ label: "", children }, reader.line),
    );
  }
  reader.assertBalanced();
  return onePerLine ? parses : reader.trees;
}

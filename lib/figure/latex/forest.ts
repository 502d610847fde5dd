import { CAPTIONS, type DisplayNode, getDisplayTrees } from "../diagram/draw-tree";
import type { TreeDiagram } from "../diagram/tree";
import { escapeLatex, formatLatexFragment } from "./escape";
import { formatStampLines, TIKZ_COLORS } from "./tikz";

const STYLE =
  "for tree={parent anchor=south, child anchor=north, inner sep=1.5pt, s sep=0.4em, l sep=0.9em, l=0}";
const MAX_INDENT_LEVEL = 20;

/** The braces protect commas, equals signs and brackets from forest's parser. */
function formatNodeStart({ label, isWord, error, tree, parent }: DisplayNode): string {
  const options = [
    isWord && "tier=word",
    !label && !error && "shape=coordinate",
    error && `draw, ${TIKZ_COLORS[error]}`,
    error === "wrong" && "densely dashed",
    typeof tree === "string" &&
      parent === -1 &&
      `label={[font=\\bfseries, text height=1.4em]above:${CAPTIONS[tree]}}`,
  ];
  return [`[{${escapeLatex(label)}}`, ...options.filter(Boolean)].join(", ");
}

/** One line per node, except that a word shares the line of its preterminal. */
function formatBrackets(nodes: DisplayNode[]): string {
  let text = "";
  const stack: (DisplayNode | "]")[] = [nodes[0]];
  while (stack.length > 0) {
    const next = stack.pop()!;
    if (next === "]") {
      text += next;
      continue;
    }
    const isOnlyWord = next.isWord && nodes[next.parent].children.length === 1;
    text += isOnlyWord ? " " : `\n${"  ".repeat(Math.min(next.level, MAX_INDENT_LEVEL))}`;
    text += formatNodeStart(next);
    stack.push("]", ...next.children.map((child) => nodes[child]).reverse());
  }
  return text.trimStart();
}

/** One `forest` environment per tree. LaTeX sets them side by side if they fit. */
export function formatTreeLatex(diagram: TreeDiagram): string {
  const forests = getDisplayTrees(diagram).map((nodes) =>
    [
      "\\begin{forest}",
      STYLE,
      formatBrackets(nodes),
      ...formatStampLines(diagram),
      "\\end{forest}",
    ].join("\n"),
  );
  return formatLatexFragment("forest", [forests.join("\\quad\n")]);
}

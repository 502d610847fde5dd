import zip from "lodash/zip";

function pairMathCommands(characters: string, names: string): [string, string][] {
  return zip([...characters], names.split(" ")).map(([char, name]) => [char!, `$${name}$`]);
}

/** TeX's special characters, and the mathematical symbols that pdfLaTeX does not support. */
const REPLACEMENTS = new Map<string, string>([
  ...[..."&%$#_{}"].map((char): [string, string] => [char, `\\${char}`]),
  ["\\", "\\textbackslash{}"],
  ["~", "\\textasciitilde{}"],
  ["^", "\\textasciicircum{}"],
  ["<", "\\textless{}"],
  [">", "\\textgreater{}"],
  ["|", "\\textbar{}"],
  ["`", "\\textasciigrave{}"],
  // At the start of a line, these would be read as arguments of the \\ before it.
  ["[", "{[}"],
  ["*", "{*}"],
  ["–", "--"],
  ...pairMathCommands("−∞≤≥≠≈∈√", String.raw`- \infty \leq \geq \neq \approx \in \surd`),
  ...pairMathCommands(
    "αβγδεζηθ",
    String.raw`\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta`,
  ),
  ...pairMathCommands(
    "ικλμνξπρστ",
    String.raw`\iota \kappa \lambda \mu \nu \xi \pi \rho \sigma \tau`,
  ),
  ...pairMathCommands("υφχψωΓΔΘ", String.raw`\upsilon \phi \chi \psi \omega \Gamma \Delta \Theta`),
  ...pairMathCommands("ΛΞΠΣΦΨΩℓ", String.raw`\Lambda \Xi \Pi \Sigma \Phi \Psi \Omega \ell`),
  ...pairMathCommands("⁰⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "^0 ^4 ^5 ^6 ^7 ^8 ^9 ^+ ^- ^n"),
  ...pairMathCommands(
    "∑∏∂∇∝∼′↔⇒",
    String.raw`\sum \prod \partial \nabla \propto \sim ' \leftrightarrow \Rightarrow`,
  ),
  ...pairMathCommands("₀₁₂₃₄₅₆₇₈₉", "_0 _1 _2 _3 _4 _5 _6 _7 _8 _9"),
]);

/** A Greek word (not converted to math), the first half of a ligature, or any other character. */
const TOKEN = /(\p{sc=Greek}{2,})|([-',])(?=\2)|./gu;

export function escapeLatex(text: string): string {
  return text
    .normalize()
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(TOKEN, (token, _, doubled) =>
      doubled ? `${token}{}` : (REPLACEMENTS.get(token) ?? token),
    );
}

/** The characters of `latex` that pdfLaTeX cannot typeset with T1 fonts and no other packages. */
export function findUnsupportedCharacters(latex: string): string[] {
  return [...new Set(latex.match(/[^\n -~¡-žȘ-ț—‘’‚“”„†‡•…‰‹›€™←↑→↓]|[ĦħĸĿŀŉŦŧ]/gu))];
}

/**
 * A file to `\input`, with its requirements in a header comment. LuaLaTeX and XeLaTeX only log a
 * missing glyph; `\tracinglostchars=3` makes it an error. The setting is global because LuaTeX
 * reads it when the page is shipped out.
 */
export function formatLatexFragment(packageName: string, lines: string[]): string {
  const body = lines.join("\n");
  const header = `% Needs \\usepackage{${packageName}}.`;
  if (findUnsupportedCharacters(body).length === 0) return `${header}\n${body}\n`;
  const engine = "% Needs LuaLaTeX and fonts for its scripts: see treelab's docs/latex.md.";
  return `${header}\n${engine}\n\\global\\tracinglostchars=3\n${body}\n`;
}

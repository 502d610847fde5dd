import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import katexPlugin from "@vscode/markdown-it-katex";
import highlighter from "highlight.js/lib/common";
import katex from "katex";
import escape from "lodash/escape";
import MarkdownIt from "markdown-it";
import { lookup } from "mrmime";
import type { MimeBundle } from "../runner/notebook";
import { Html } from "./html";

const IMAGE_TYPES = ["image/svg+xml", "image/png", "image/jpeg", "image/gif"];

export function highlightCode(code: string, language: string): string {
  return highlighter.getLanguage(language)
    ? highlighter.highlight(code, { language }).value
    : escape(code);
}

/** Returns a bundle's first image as a data URL. Jupyter stores SVG as text, others as base64. */
export function createImageUrl(bundle: MimeBundle): string | undefined {
  const type = IMAGE_TYPES.find((type) => type in bundle);
  if (!type) return undefined;
  const data = [bundle[type]].flat().join("");
  return `data:${type};base64,${type === "image/svg+xml" ? Buffer.from(data).toString("base64") : data}`;
}

type Attachments = Record<string, MimeBundle>;

/** Returns a data URL for an image that is a file under `directory`, or a cell attachment. */
function embedImage(url: string, directory: string, attachments?: Attachments): string | undefined {
  const name = markdown.normalizeLinkText(url);
  if (name.startsWith("attachment:")) {
    return createImageUrl(attachments?.[name.slice("attachment:".length)] ?? {});
  }
  const file = resolve(directory, name);
  const type = lookup(file);
  if (!type || !IMAGE_TYPES.includes(type) || !existsSync(file)) return undefined;
  return `data:${type};base64,${readFileSync(file, "base64")}`;
}

const markdown = new MarkdownIt({ html: true, linkify: true, highlight: highlightCode });
markdown.use(katexPlugin, {
  // Use the KaTeX version of the style sheet. The plugin is typed for its older dependency.
  katex: katex as never,
  enableBareBlocks: true,
  enableMathBlockInHtml: true,
  enableMathInlineInHtml: true,
});

type Token = ReturnType<typeof markdown.parse>[number];

interface Heading {
  level: number;
  id: string;
  text: string;
  html: Html;
}

/** Returns GitHub's anchor for a heading. Jupyter's mixed-case anchors map to the same result. */
export function createAnchor(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");
}

/** Renders a heading or paragraph for use inside a link: without links, images or raw HTML. */
function renderWithoutLinks({ children }: Token): Html {
  const tokens = children!.filter(({ type }) => !/^(link_|html_inline|image)/.test(type));
  return new Html(markdown.renderer.renderInline(tokens, markdown.options, {}));
}

/** Renders the Markdown fragments of one page, and records its headings and first paragraph. */
export class MarkdownRenderer {
  readonly headings: Heading[] = [];
  firstParagraph?: Html;

  /** `resolveLink` returns a link's URL on the site, or undefined if the site lacks its target. */
  constructor(
    private readonly directory: string,
    private readonly resolveLink: (url: string) => string | undefined,
  ) {}

  render(text: string, attachments?: Attachments): Html {
    const tokens = markdown.parse(text, {});
    for (const [i, token] of tokens.entries()) {
      const content = tokens[i + 1];
      if (token.type === "heading_open") this.addHeading(token, content);
      if (token.type === "paragraph_open") this.firstParagraph ??= renderWithoutLinks(content);
    }
    for (const token of tokens.flatMap(({ children }) => children ?? [])) {
      if (token.type === "image") {
        const dataUrl = embedImage(String(token.attrGet("src")), this.directory, attachments);
        if (dataUrl) token.attrSet("src", dataUrl);
      } else if (token.type === "link_open") {
        const url = this.resolveLink(String(token.attrGet("href")));
        token.attrs = url === undefined ? null : [["href", url]];
      }
    }
    return new Html(markdown.renderer.render(tokens, markdown.options, {}));
  }

  private addHeading(opening: Token, content: Token): void {
    const words = content.children!.filter(({ type }) => type !== "html_inline");
    const text = words.map((token) => token.content).join("");
    let id = createAnchor(text);
    for (let n = 1; this.headings.some((other) => other.id === id); n++) {
      id = `${createAnchor(text)}-${n}`;
    }
    opening.attrSet("id", id);
    const level = Number(opening.tag[1]);
    this.headings.push({ level, id, text, html: renderWithoutLinks(content) });
  }
}

/** Returns KaTeX's style sheet, with its fonts inlined as data URLs. */
export function inlineKatexStyle(): string {
  const sheet = require.resolve("katex/dist/katex.min.css");
  return readFileSync(sheet, "utf8").replace(/src:url\((.+?\.woff2)\)[^;}]*/g, (_, font) => {
    return `src:url(data:font/woff2;base64,${readFileSync(join(dirname(sheet), font), "base64")})`;
  });
}

import { readFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { globSync } from "tinyglobby";
import type { Project } from "../../project";
import { createAnchor } from "../../site/markdown";

/** A fragment of a page, and the zero-based line on which it starts. */
export interface Excerpt {
  line: number;
  text: string;
}

export interface Page {
  /** Relative to the project root. */
  path: string;
  anchors: string[];
  /** The URLs of its links and images. */
  links: Excerpt[];
  /** The TypeScript blocks under each heading. */
  sections: Excerpt[][];
}

const markdown = new MarkdownIt({ html: true });

export function formatLocation(path: string, line: number): string {
  return `${path}:${line + 1}`;
}

function readPage(root: string, path: string): Page {
  const page: Page = { path, anchors: [], links: [], sections: [[]] };
  const tokens = markdown.parse(new TextDecoder().decode(readFileSync(join(root, path))), {});
  let line = 0;
  for (const [i, { type, map, info, content, children }] of tokens.entries()) {
    // A table cell has no source map, so it uses the line of its row.
    line = map?.[0] ?? line;
    if (type === "heading_open") {
      page.anchors.push(createAnchor(tokens[i + 1].children!.map((word) => word.content).join("")));
      page.sections.push([]);
    } else if (type === "fence" && /^(ts|typescript)\b/.test(info)) {
      page.sections.at(-1)!.push({ line: line + 1, text: content });
    }
    for (const child of children ?? []) {
      if (child.type.endsWith("break")) line++;
      const url = child.attrGet("href") ?? child.attrGet("src");
      if (url !== null) page.links.push({ line, text: String(url) });
    }
  }
  return page;
}

/** The README, the changelog and the manual. */
export function readPages({ root }: Project): Page[] {
  return globSync(["*.md", "docs/*.md"], { cwd: root })
    .sort()
    .map((path) => readPage(root, path));
}

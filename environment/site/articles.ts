// The notebook pages and the manual pages, which share a layout with a table of contents.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Project } from "../project";
import { hasPlots, renderCells, renderPreformatted } from "./cells";
import { type Html, markup } from "./html";
import { MarkdownRenderer } from "./markdown";
import { getSitePaths, type NotebookResult } from "./notebook-result";
import { getRelativeUrl, type LinkTargets, type Page, resolveLink } from "./page";

export interface Article extends Page {
  /** The title, with its mathematics typeset. */
  heading: Html;
  firstParagraph?: Html;
}

export type NotebookArticle = Article & NotebookResult;

function createArticle(path: string, renderer: MarkdownRenderer, content: Html): Article {
  const { headings, firstParagraph } = renderer;
  const mainHeading = headings.find(({ level }) => level === 1);
  const title = mainHeading?.text ?? posix.basename(path, ".html");
  const sectionLinks = headings
    .filter(({ level }) => level === 2)
    .map(({ id, html }) => markup`<a href="#${id}">${html}</a>`);
  const body = markup`<main class="article">
${sectionLinks.length > 0 && markup`<nav class="contents" aria-label="On this page">${sectionLinks}</nav>`}
<article>${content}</article>
</main>`;
  return { path, title, heading: mainHeading?.html ?? markup`${title}`, firstParagraph, body };
}

export function createNotebookArticle(
  project: Project,
  result: NotebookResult,
  targets: LinkTargets,
): NotebookArticle {
  const { notebook, parameters, seconds, failure } = result;
  const { page, source } = getSitePaths(notebook);
  const renderer = new MarkdownRenderer(project.notebooks, (url) =>
    resolveLink(url, page, targets),
  );
  const badges = Object.entries(parameters)
    .map(([name, value]) => `${name} = ${JSON.stringify(value)}`)
    .concat(seconds === undefined ? [] : `${seconds.toFixed(0)} s`);
  const content = markup`<ul class="metadata">
<li><a download href="${getRelativeUrl(source, page)}">${notebook.name}.ipynb</a></li>
${badges.map((badge) => markup`<li>${badge}</li>`)}
</ul>
${failure !== undefined && renderPreformatted(failure, "stderr")}
${renderCells(notebook, renderer)}`;
  const article = { ...result, ...createArticle(page, renderer, content) };
  return hasPlots(notebook) ? { ...article, scripts: ["plotly", "plots"] } : article;
}

/** `source` is the path of a Markdown file from the project root. */
export function createDocsArticle(project: Project, source: string, targets: LinkTargets): Article {
  const path = targets.get(source)!;
  const renderer = new MarkdownRenderer(project.docs, (url) => resolveLink(url, path, targets));
  const text = new TextDecoder().decode(readFileSync(join(project.root, source)));
  return createArticle(path, renderer, renderer.render(text));
}

import { extname } from "node:path";
import partition from "lodash/partition";
import type { Figure } from "../../lib/figure/picture";
import { formatTableHtml } from "../../lib/figure/table/formats";
import type { NotebookArticle } from "./articles";
import { Html, markup } from "./html";
import { type ExportedFigure, getSitePaths } from "./notebook-result";
import { getRelativeUrl, type Page } from "./page";

function getFileUrl({ notebook }: NotebookArticle, file: string): string {
  return getRelativeUrl(`${getSitePaths(notebook).figures}/${file}`);
}

export function renderImage(article: NotebookArticle, { options }: Figure): Html {
  const url = getFileUrl(article, `${options.name}.svg`);
  return markup`<img loading="lazy" src="${url}" alt="${options.title ?? options.name}">`;
}

function renderLink(article: NotebookArticle, file: string, label = file): Html {
  return markup`<a download href="${getFileUrl(article, file)}" aria-label="Download ${file}">${label}</a>`;
}

function renderFigureCard(article: NotebookArticle, { figure, files }: ExportedFigure): Html {
  const preview =
    figure.kind === "table"
      ? markup`<div class="preview">${new Html(formatTableHtml(figure))}</div>`
      : markup`<a class="preview" href="${getFileUrl(article, `${figure.options.name}.svg`)}">${renderImage(article, figure)}</a>`;
  const links = files.map((file) =>
    renderLink(article, file, extname(file).slice(1).toUpperCase()),
  );
  return markup`<figure class="card">${preview}
<figcaption><b>${figure.options.name}</b><span class="downloads">${links}</span></figcaption>
</figure>`;
}

function renderSection(article: NotebookArticle): Html {
  const { figures, dataFiles } = article.exports;
  const [tables, images] = partition(figures, ({ figure }) => figure.kind === "table");
  return markup`<h2 id="${article.notebook.name}"><a href="${getRelativeUrl(article.path)}">${article.heading}</a></h2>
<p class="downloads">${dataFiles.map((file) => renderLink(article, file))}</p>
<div class="cards">${images.map((image) => renderFigureCard(article, image))}</div>
<div class="cards tables">${tables.map((table) => renderFigureCard(article, table))}</div>`;
}

export function createGalleryPage(articles: NotebookArticle[]): Page {
  const sections = articles.filter(({ exports }) => exports.figures.length > 0).map(renderSection);
  const introduction =
    sections.length > 0
      ? "Every named figure and table, exported for papers and slides, with its data."
      : "There are no figures yet. A named figure or table is listed here once its notebook has run.";
  const body = markup`<main class="wide">
<h1>Figures</h1>
<p class="lead">${introduction}</p>
${sections}
</main>`;
  return { path: "gallery.html", title: "Figures", body };
}

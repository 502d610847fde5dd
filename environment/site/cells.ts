import { stripVTControlCharacters } from "node:util";
import { type Cell, hasTag, type Notebook, type Output } from "../runner/notebook";
import { Html, markup } from "./html";
import { createImageUrl, highlightCode, type MarkdownRenderer } from "./markdown";

const PLOTLY_TYPE = "application/vnd.plotly.v1+json";

export function hasPlots({ cells }: Notebook): boolean {
  const outputs = cells.flatMap((cell) => cell.outputs ?? []);
  return outputs.some((output) => "data" in output && PLOTLY_TYPE in output.data);
}

export function renderPreformatted(text: string, className: string): Html {
  return markup`<pre class="${className}">${stripVTControlCharacters(text)}</pre>`;
}

function renderOutput(output: Output, renderer: MarkdownRenderer): Html {
  if (output.output_type === "stream") {
    return renderPreformatted(output.text, output.name === "stderr" ? "stderr" : "stdout");
  }
  const { data } = output;
  const plainText = String(data["text/plain"] ?? "");
  // An <img> isolates an SVG's ids and styles. It is also the fallback for an interactive plot.
  const image = createImageUrl(data);
  if (image) {
    const attribute =
      PLOTLY_TYPE in data && markup` data-plot="${JSON.stringify(data[PLOTLY_TYPE])}"`;
    return markup`<figure${attribute}><img src="${image}" alt="${plainText}"></figure>`;
  }
  if (data["text/html"]) {
    return markup`<div class="display">${new Html(String(data["text/html"]))}</div>`;
  }
  const text = data["text/markdown"] ?? data["text/latex"];
  if (text) return markup`<div class="display">${renderer.render(String(text))}</div>`;
  return renderPreformatted(plainText, "stdout");
}

function renderCell(cell: Cell, renderer: MarkdownRenderer): Html {
  if (cell.cell_type === "raw") return renderPreformatted(cell.source, "stdout");
  if (cell.cell_type === "markdown") return renderer.render(cell.source, cell.attachments);
  const source = new Html(highlightCode(cell.source, "typescript"));
  const outputs = cell.outputs!.map((output) => renderOutput(output, renderer));
  const html = markup`<pre><code>${source}</code></pre>${outputs}`;
  if (!hasTag(cell, "solution")) return html;
  return markup`<details><summary>Solution</summary>${html}</details>`;
}

export function renderCells({ cells }: Notebook, renderer: MarkdownRenderer): Html {
  const nonEmptyCells = cells.filter(({ source }) => source.trim() !== "");
  return markup`${nonEmptyCells.map((cell) => markup`${renderCell(cell, renderer)}\n`)}`;
}

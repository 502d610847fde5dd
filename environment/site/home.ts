import { formatClaimNumbers } from "../../lib/figure/notebook/claims";
import { isPlot } from "../../lib/figure/picture";
import { SAMPLE_STAMP } from "../../lib/figure/theme";
import type { Article, NotebookArticle } from "./articles";
import { renderImage } from "./gallery";
import { type Html, markup } from "./html";
import { type ClaimSummary, VERDICTS } from "./notebook-result";
import { getRelativeUrl, type Page } from "./page";

function countClaims(claims: ClaimSummary[], verdict: string): number {
  return claims.filter((claim) => claim.verdict === verdict).length;
}

function renderArticleLink({ path, heading }: Article): Html {
  return markup`<a href="${getRelativeUrl(path)}">${heading}</a>`;
}

function renderScale({ parameters: { scale } }: NotebookArticle): Html | false {
  if (scale === "sample") return markup`<span class="warning">${SAMPLE_STAMP}</span>`;
  return scale !== undefined && markup`<span class="note">${String(scale)} scale</span>`;
}

function renderNotebookCard(article: NotebookArticle): Html {
  const { exports, failure } = article;
  const images = exports.figures.map(({ figure }) => figure).filter(({ kind }) => kind !== "table");
  const thumbnail = images.find((figure) => !isPlot(figure)) ?? images[0];
  const verdictCounts = VERDICTS.map((verdict) => {
    const count = countClaims(exports.claims, verdict);
    return count > 0 && markup`<span class="verdict ${verdict}">${count} ${verdict}</span>`;
  });
  return markup`<a class="card" href="${getRelativeUrl(article.path)}">
${thumbnail && markup`<div class="thumbnail">${renderImage(article, thumbnail)}</div>`}
<h3>${article.heading}</h3>
<p>${article.firstParagraph}</p>
<div class="badges">${failure !== undefined && markup`<span class="warning">did not finish</span>`}${verdictCounts}${renderScale(article)}</div>
</a>`;
}

function renderClaimRow(claim: ClaimSummary): Html {
  const { paper, paperPosition, ours, interval } = formatClaimNumbers(claim);
  return markup`<tr data-verdict="${claim.verdict}">
<th scope="row">${claim.claim}</th>
<td data-label="paper">${paper}${paperPosition && markup` <small>${paperPosition} the interval</small>`}</td>
<td data-label="ours">${ours}</td>
<td data-label="95%">${interval}</td>
<td><span class="verdict ${claim.verdict}">${claim.verdict}</span></td>
</tr>`;
}

function renderClaimTable(article: NotebookArticle): Html {
  return markup`<section>
<h3>${renderArticleLink(article)} ${renderScale(article)}</h3>
<table>
<thead><tr><th>Claim</th><th>Paper</th><th>Ours</th><th>95% interval</th><th>Verdict</th></tr></thead>
<tbody>${article.exports.claims.map(renderClaimRow)}</tbody>
</table>
</section>`;
}

function renderClaimIndex(articles: NotebookArticle[]): Html {
  const claims = articles.flatMap(({ exports }) => exports.claims);
  if (claims.length === 0) return markup`<p>These notebooks have no claims.</p>`;
  const renderFilter = (value: string, count: number): Html =>
    markup`<label><input type="radio" name="verdict" value="${value}"${value === "all" && markup` checked`}> ${value} (${count})</label>`;
  return markup`<p>A claim is a comparison, stated before its experiment runs. It is <em>reproduced</em>
when it holds across our whole 95% interval, <em>contradicted</em> when it fails across the whole interval, and otherwise
<em>inconclusive</em>. Each notebook states the units, and how its setup differs from the paper's.</p>
<div class="claims">
<div class="filter" role="radiogroup" aria-label="Verdict">${renderFilter("all", claims.length)}${VERDICTS.map((verdict) => renderFilter(verdict, countClaims(claims, verdict)))}</div>
${articles.filter(({ exports }) => exports.claims.length > 0).map(renderClaimTable)}
</div>`;
}

export function createHomePage(
  { name, description }: { name: string; description?: string },
  notebooks: NotebookArticle[],
  manual: Article[],
): Page {
  const topics = manual.map((article) => markup`<li>${renderArticleLink(article)}</li>`);
  const body = markup`<main class="wide">
<h1>${name}</h1>
${description !== undefined && markup`<p class="lead">${description}</p>`}
<h2 id="notebooks">Notebooks</h2>
<div class="cards">${notebooks.map(renderNotebookCard)}</div>
${topics.length > 0 && markup`<h2 id="manual">Manual</h2><ul class="topics">${topics}</ul>`}
<h2 id="claims">Claims</h2>
${renderClaimIndex(notebooks)}
</main>`;
  return { path: "index.html", title: name, body };
}

// The playground's page. Its behaviour is in browser/playground.ts.
import { type Html, markup } from "./html";
import type { Page } from "./page";

function renderPanel(id: string, title: string, description: string, control?: Html): Html {
  return markup`<section class="card"><h2>${title}${control}</h2><p class="note">${description}</p><div id="${id}"></div></section>`;
}

export function createPlaygroundPage(): Page {
  const resampleButton = markup`<button id="resample" type="button">Resample</button>`;
  const body = markup`<main class="wide">
<h1>Playground</h1>
<p class="lead">A tree's score is the sum of its arcs' scores, and its probability is proportional to
the exponential of that score. Change a score, and treelab reruns exact inference in your browser.</p>
<noscript><p class="warning">The playground needs JavaScript.</p></noscript>
<div class="playground">
<div class="editor">
<div class="settings">
<label class="full-width">Sentence <input id="sentence" type="text" dir="auto" autocomplete="off"></label>
<div class="full-width" id="examples"></div>
<label>Trees <select id="family" autocomplete="off"><option value="projectiveTrees">projective</option><option value="spanningTrees">non-projective</option></select></label>
<label>Roots <select id="roots" autocomplete="off"><option>one</option><option>many</option></select></label>
<label class="full-width"><span>Multiply every score by <output id="factor-value"></output></span><input id="factor" type="range" min="0" max="4" step="0.05" value="1" autocomplete="off"></label>
</div>
<div id="scores"></div>
<p class="note">A row is a head and a column its dependent. A darker cell has a higher marginal probability.
An empty cell forbids its arc.</p>
<div class="arc-control">
<label><span id="arc-name"></span><input id="arc-score" type="range" min="-6" max="6" step="0.1"></label>
<label><input id="forbid" type="checkbox"> forbid</label>
</div>
</div>
<div>
<p id="error" class="warning" role="alert" hidden></p>
<div id="panels">
${renderPanel("best", "Best tree", "The tree with the highest score. It changes discontinuously.")}
${renderPanel("marginals", "Marginals", "Each arc's probability, summed over every tree. They change smoothly.")}
${renderPanel("samples", "Samples", "One random tree, then the most frequent trees among the samples.", resampleButton)}
${renderPanel("sparse", "SparseMAP", "A mixture of a few trees. Every other tree has a weight of exactly zero.")}
</div>
<details><summary>Equivalent notebook cell</summary><pre><code id="code"></code></pre></details>
</div>
</div>
</main>`;
  return { path: "playground.html", title: "Playground", body, scripts: ["playground"] };
}

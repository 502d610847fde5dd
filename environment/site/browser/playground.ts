// The playground's controls.
import { type Html, markup } from "../html";
import { renderPanels } from "./panels";
import { createDistribution, createScoreMatrix, EXAMPLES, formatCell, splitWords } from "./state";
import type { Arc, Example, PlaygroundState } from "./state";

const getElement = (id: string) => document.getElementById(id) as HTMLInputElement;
const getCellArc = (cell: HTMLElement): Arc => cell.dataset.cell!.split(" ").map(Number) as Arc;
const getScoreCells = (): HTMLInputElement[] => [...getElement("scores").querySelectorAll("input")];
const formatScore = (score: number): string => (score === -Infinity ? "" : String(score));

let words: string[] = [];
let scores: number[][] = [];
let selectedArc: Arc = [0, 1];
let seed = 1;

function renderScoreGrid(): Html {
  const renderCell = (head: number, dep: number): Html | false =>
    head !== dep &&
    markup`<input type="number" step="any" placeholder="−∞" data-cell="${head} ${dep}" value="${formatScore(scores[head][dep])}" aria-label="${words[head]} to ${words[dep]}">`;
  const dependents = words.slice(1);
  const rows = words.map(
    (word, head) =>
      markup`<tr><th scope="row">${word}</th>${dependents.map((_, i) => markup`<td>${renderCell(head, i + 1)}</td>`)}</tr>`,
  );
  const columns = dependents.map((word) => markup`<th scope="col">${word}</th>`);
  return markup`<table><thead><tr><td></td>${columns}</tr></thead><tbody>${rows}</tbody></table>`;
}

function showSelectedArc(): void {
  const [head, dep] = selectedArc;
  const score = scores[head][dep];
  getElement("arc-name").innerHTML =
    markup`<bdi>${words[head]}</bdi> → <bdi>${words[dep]}</bdi>: ${formatScore(score) || "−∞"}`.text;
  getElement("forbid").checked = score === -Infinity;
  if (score !== -Infinity) getElement("arc-score").value = String(score);
  for (const cell of getScoreCells()) {
    cell.classList.toggle("selected", cell.dataset.cell === `${head} ${dep}`);
  }
}

function showResults(): void {
  const state: PlaygroundState = {
    words,
    scores,
    factor: getElement("factor").valueAsNumber,
    family: getElement("family").value as PlaygroundState["family"],
    roots: getElement("roots").value as PlaygroundState["roots"],
  };
  getElement("factor-value").value = String(state.factor);
  getElement("code").textContent = formatCell(state);
  showSelectedArc();
  const trees = createDistribution(state);
  for (const [id, html] of Object.entries(renderPanels(words, trees, seed))) {
    getElement(id).innerHTML = html.text;
  }
  const marginals = trees.marginals();
  for (const cell of getScoreCells()) {
    cell.style.setProperty("--marginal", marginals.at(...getCellArc(cell)).toFixed(3));
  }
}

/** Applies `change` and reruns inference. If either throws, the error replaces the panels. */
function updatePage(change?: () => void): void {
  let message = "";
  try {
    change?.();
    showResults();
  } catch (error) {
    message = (error as Error).message;
  }
  getElement("error").textContent = message;
  getElement("error").hidden = !message;
  getElement("panels").hidden = Boolean(message);
}

function loadExample({ sentence, defaultScore, arcs, initialArc }: Example): void {
  getElement("sentence").value = sentence;
  getElement("factor").value = "1";
  words = splitWords(sentence);
  scores = createScoreMatrix(words, () => defaultScore);
  for (const [head, dep, score] of arcs) scores[head][dep] = score;
  selectedArc = initialArc;
  getElement("scores").innerHTML = renderScoreGrid().text;
}

/** Keeps the scores if the word count is unchanged, or else resets them to favour short arcs. */
function readSentence(): void {
  words = splitWords(getElement("sentence").value);
  if (words.length !== scores.length) {
    scores = createScoreMatrix(words, (head, dep) => (head === 0 ? 0 : 1 - Math.abs(head - dep)));
    selectedArc = [0, 1];
  }
  getElement("scores").innerHTML = renderScoreGrid().text;
}

function readArcControl(): void {
  const score = getElement("forbid").checked ? -Infinity : getElement("arc-score").valueAsNumber;
  scores[selectedArc[0]][selectedArc[1]] = score;
  getScoreCells().find((cell) => cell.classList.contains("selected"))!.value = formatScore(score);
}

function readCell(cell: HTMLInputElement): void {
  // Ignore incomplete input, such as a lone minus sign.
  if (cell.validity.badInput) return;
  selectedArc = getCellArc(cell);
  scores[selectedArc[0]][selectedArc[1]] = cell.value === "" ? -Infinity : cell.valueAsNumber;
}

for (const example of EXAMPLES) {
  const button = getElement("examples").appendChild(document.createElement("button"));
  button.textContent = example.name;
  button.onclick = () => updatePage(() => loadExample(example));
}
for (const id of ["family", "roots", "factor"]) getElement(id).oninput = () => updatePage();
getElement("sentence").oninput = () => updatePage(readSentence);
getElement("resample").onclick = () => updatePage(() => seed++);
getElement("forbid").oninput = () => updatePage(readArcControl);
getElement("arc-score").oninput = () => {
  getElement("forbid").checked = false;
  updatePage(readArcControl);
};
getElement("scores").oninput = ({ target }) =>
  updatePage(() => readCell(target as HTMLInputElement));
getElement("scores").addEventListener("focusin", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  selectedArc = getCellArc(target);
  showSelectedArc();
});
updatePage(() => loadExample(EXAMPLES[0]));

// Unlike `arcDiagram`, which packs its arcs, this assigns a fixed height to every possible arc, so
// that the layout is stable while a score changes.
import { type Html, markup } from "../html";
import type { Arc } from "./state";

const FONT = "14px sans-serif";
const WORD_GAP = 22;
const MIN_DRAWN_WEIGHT = 0.005;
/** Scales with the sentence length, because more arcs mean more overlapping labels. */
const MIN_LABELLED_WEIGHT_PER_WORD = 0.012;

const canvasContext = document.createElement("canvas").getContext("2d")!;
canvasContext.font = FONT;

function layOutWords(words: string[]): { centres: number[]; width: number } {
  let width = 0;
  const centres = words.map((word) => {
    const wordWidth = Math.max(30, canvasContext.measureText(word).width) + WORD_GAP;
    width += wordWidth;
    return width - wordWidth / 2;
  });
  return { centres, width };
}

/** `heightPerWord` is the height in pixels that an arc gains for each word that it spans. */
function drawArcs(
  words: string[],
  getWeight: (...arc: Arc) => number,
  { heightPerWord = 22, isLabelled = false },
): Html {
  const { centres, width } = layOutWords(words);
  const baseline = heightPerWord * words.length + 8;
  const arcs = words
    .flatMap((_, head) => words.map((_, dep): Arc => [head, dep]))
    .filter(([head, dep]) => dep > 0 && dep !== head && getWeight(head, dep) >= MIN_DRAWN_WEIGHT)
    .map(([head, dep]) => {
      const direction = Math.sign(dep - head);
      const [from, to] = [centres[head] + 8 * direction, centres[dep]];
      const height = heightPerWord * (Math.abs(dep - head) + (direction > 0 ? 0.7 : 0.2)) + 4;
      return { head, dep, from, to, height, weight: getWeight(head, dep) };
    });
  const curves = arcs.map(({ head, dep, from, to, height, weight }) => {
    // The apex of this cubic Bézier curve is at 3/4 of the height of its control points.
    const top = baseline - (4 / 3) * height;
    return markup`<g data-arc="${head} ${dep}" opacity="${0.15 + 0.85 * weight}">
<path class="curve" stroke-width="${0.8 + 1.4 * weight}" d="M${from} ${baseline}C${from} ${top} ${to} ${top} ${to} ${baseline - 5}"/>
<path d="M${to} ${baseline + 1}l-3.5 -7h7z"/></g>`;
  });
  const labels = arcs
    .filter(({ weight }) => isLabelled && weight >= MIN_LABELLED_WEIGHT_PER_WORD * words.length)
    .map(
      ({ head, dep, from, to, height, weight }) =>
        markup`<text class="weight" data-weight="${head} ${dep}" x="${(from + to) / 2}" y="${baseline - height + 3}">${weight.toFixed(2)}</text>`,
    );
  const wordLabels = words.map(
    (word, i) => markup`<text x="${centres[i]}" y="${baseline + 16}">${word}</text>`,
  );
  const description = arcs.map(({ head, dep }) => `${words[head]} to ${words[dep]}`).join(", ");
  return markup`<svg class="arcs" role="img" aria-label="Arcs from ${description}" style="font:${FONT}" width="${width}" viewBox="0 0 ${width} ${baseline + 22}">${curves}${labels}${wordLabels}</svg>`;
}

export function drawWeights(words: string[], weights: { at(...arc: Arc): number }): Html {
  return drawArcs(words, (head, dep) => weights.at(head, dep), { isLabelled: true });
}

export function drawTree(words: string[], heads: readonly number[], heightPerWord?: number): Html {
  return drawArcs(words, (head, dep) => Number(heads[dep] === head), { heightPerWord });
}

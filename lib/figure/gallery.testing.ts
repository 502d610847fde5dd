import range from "lodash/range";
import {
  alignmentDiagram,
  arcDiagram,
  barPlot,
  chartDiagram,
  forestPlot,
  graphDiagram,
  heatmap,
  linePlot,
  scatterPlot,
  treeDiagram,
} from ".";

export const MARKUP_STRINGS = [
  "<b>x</b>",
  "a & &amp; b",
  "50% %{x}",
  "a_b \\c $d$",
  "=1+1",
  "__proto__",
];

const computeNoise = (i) => Math.sin(12.9898 * i + 1);
const initializers = ["uniform", "harmonic", "concave A", "concave B"];
const languages = (
  "Arabic Basque Bulgarian Catalan Chinese Czech Danish Dutch English German Greek Hungarian " +
  "Italian Japanese Portuguese Slovenian Spanish Swedish Turkish"
).split(" ");
const longNames = [
  "Dependency model with valence, started from the concave model B",
  "Attach to the right neighbour",
  "Harmonic initializer of Klein and Manning",
];
const mapProduct = (as, bs, createRow) =>
  as.flatMap((a, i) => bs.map((b, j) => createRow(a, b, i, j)));
const withInterval = (value, radius) => ({ value, interval: [value - radius, value + radius] });

const curves = mapProduct(initializers, range(41), (start, step, i) => ({
  start,
  step,
  ...withInterval(-15 + 0.2 * i - (4 - 0.5 * i) * Math.exp(-step / (4 + 2 * i)), 0.12),
}));
const byLanguage = mapProduct(languages, initializers.slice(1), (language, start, i, j) => ({
  language,
  start,
  ...withInterval(33 + 10 * computeNoise(i) + 4 * j + 3 * computeNoise(i * 7 + j), 2.5),
}));
const iterations = mapProduct(["CLL", "L2", "L2+AR"], [1, 2, 4, 8], (loss, K, i) => ({
  loss,
  K,
  i,
}));
const markupRows = mapProduct(MARKUP_STRINGS, MARKUP_STRINGS, (a, b, i, j) => ({
  a,
  b,
  j,
  value: i - j + 0.5,
}));
const words = ["see", "stars", "with", "telescopes"];
const marginals = { "0,1": 1, "1,2": 1, "4,3": 1, "1,4": 0.73, "2,4": 0.27 };
const createTree = (label, ...children) => ({ label, children });
const longSentence = range(40).map(
  (i) => ["the", "parser", "of", "unsupervised", "a", "trees", ","][i % 7],
);

/** Every kind of picture, on typical data and on edge cases. */
export const GALLERY = {
  curves: () =>
    linePlot(curves, {
      ...{ x: "step", y: "value", series: "start", interval: "interval" },
      ...{ xTitle: "EM iteration", yTitle: "Log-likelihood per sentence" },
      references: [
        { y: -14.3, label: "supervised" },
        { y: -14.35, label: "paper" },
        { x: 20, label: "early stop" },
        { x: 22, label: "converged" },
      ],
    }),
  facets: () =>
    linePlot(
      mapProduct(
        ["grandparents", "siblings", "both"],
        iterations,
        (factors, { loss, K, i }, f) => ({
          ...{ factors, loss, K },
          uas: 91 + f * 0.2 - (3 - i) / K,
        }),
      ),
      {
        x: "K",
        y: "uas",
        series: "loss",
        facet: "factors",
        logX: true,
        title: "Speed against accuracy",
      },
    ),
  logs: () =>
    linePlot(
      mapProduct(
        range(4),
        mapProduct(longNames, [5, 10, 20, 40, 80, 160], (name, n, i) => ({ name, n, i })),
        (p, row) => ({
          ...row,
          panel: `panel ${p}`,
          seconds: (1e-6 * row.n ** (p + 0.3) * (1 + row.i)) as number,
        }),
      ),
      {
        x: "n",
        y: "seconds",
        series: "name",
        facet: "panel",
        logX: true,
        logY: true,
        independent: true,
      },
    ),
  seeds: () =>
    linePlot(
      mapProduct(range(8), range(30), (seed, step) => ({
        ...{ seed, step, model: seed < 4 ? "Model 1" : "Model 2" },
        likelihood:
          -120000 -
          9000 * (2 + computeNoise(seed)) * Math.exp(-step / 5) +
          (seed < 4 ? 0 : 900 * seed),
      })),
      { x: "step", y: "likelihood", series: "model", group: "seed" },
    ),
  onePoint: () => linePlot([{ x: 1, y: 0.5 }], { x: "x", y: "y" }),
  scatter: () =>
    scatterPlot(
      [
        ...range(50).map((i) => ({
          start: "random",
          x: -15 + computeNoise(i) / 3,
          y: 31 + 6 * computeNoise(i) + 5 * computeNoise(i * i),
        })),
        ...initializers.map((name, i) => ({ start: name, name, x: -15.3 + i / 4, y: 18 + 9 * i })),
      ],
      {
        x: "x",
        y: "y",
        series: "start",
        label: "name",
        xTitle: "Log-likelihood",
        yTitle: "Accuracy (%)",
      },
    ),
  bars: () =>
    barPlot(
      mapProduct(longNames, initializers, (model, start, i, j) => ({
        model,
        start,
        ...withInterval(20 + 6 * j + 4 * i, 2),
      })),
      { x: "model", y: "value", series: "start", interval: "interval", decimals: 1 },
    ),
  manyBars: () => barPlot(byLanguage, { x: "language", y: "value", series: "start" }),
  forest: () =>
    forestPlot(byLanguage, { x: "value", y: "language", series: "start", interval: "interval" }),
  longForest: () =>
    forestPlot(
      mapProduct(longNames, ["dev", "test"], (name, split, i, j) => ({
        name,
        split,
        ...withInterval(i - 0.7 + j / 3, 0.6),
      })),
      {
        x: "value",
        y: "name",
        facet: "split",
        interval: "interval",
        references: [{ x: 0, label: "no gain" }],
      },
    ),
  heatmap: () =>
    heatmap(byLanguage.slice(1), { x: "language", y: "start", value: "value", valueTitle: "UAS" }),
  markupHeatmap: () =>
    heatmap(markupRows, { x: "a", y: "b", value: "value", title: MARKUP_STRINGS.join(" ") }),
  markupLines: () =>
    linePlot(markupRows, { x: "b", y: "value", series: "a", yTitle: MARKUP_STRINGS[0] }),
  marginals: () => arcDiagram(words, { at: (head, dep) => marginals[`${head},${dep}`] ?? 0 }),
  errors: () =>
    arcDiagram(words, [-1, 0, 1, 4, 2], {
      gold: [-1, 0, 1, 4, 1],
      tags: ["VERB", "NOUN", "ADP", "NOUN"],
      labels: ["root", "obj", "case", "nmod:with"],
      title: "Who has the telescopes?",
    }),
  cycles: () => arcDiagram(MARKUP_STRINGS, [-1, 3, 4, 1, 0, 5, 0], { labels: MARKUP_STRINGS }),
  longArcs: () =>
    arcDiagram(
      longSentence,
      [
        -1,
        ...range(1, 41).map((d) =>
          d === 2
            ? 0
            : d % 4 === 2
              ? Math.max(2, d - (d % 3 ? 4 : 12))
              : d % 4 === 1
                ? d + 1
                : d - 1,
        ),
      ],
      {
        labels: longSentence.map((_, i) => ["det", "nsubj", "amod", "obl:tmod"][i % 4]),
      },
    ),
  tree: () =>
    treeDiagram(
      createTree(
        "S",
        createTree("NP", createTree("PRP", "We")),
        createTree(
          "VP",
          createTree("VBP", "see"),
          createTree("NP-LONG-LABEL", createTree("NNS", "stars")),
          createTree(
            "PP",
            createTree("SYM", "<"),
            createTree("NP", createTree("CC", "&"), createTree("NNS", "telescopes")),
          ),
        ),
        createTree(".", "."),
      ),
    ),
  alignment: () =>
    alignmentDiagram(
      ["the", "blue", "house"],
      ["la", "maison", "bleue"],
      [
        [0.9, 0.1, 0],
        [0, 0.2, 0.8],
        [0.1, 0.7, 0.2],
      ],
    ),
  chart: () =>
    chartDiagram(
      { shape: [5, 5], at: (i, j) => (j > i ? 2 * computeNoise(i + 5 * j) : -Infinity) },
      { words, positions: "fenceposts", rowTitle: "start", columnTitle: "end" },
    ),
  graph: () =>
    graphDiagram(
      [
        { id: "Y01", x: 0, y: 1 },
        { id: "Y12", x: 2, y: 1, filled: true },
        { id: "pair", label: "", shape: "square", filled: true, x: 1, y: 1, note: "grandparent" },
        { id: "PTree", shape: "square", x: 1, y: 0 },
        { id: "loss", shape: "none", x: 3.5, y: 1 },
      ],
      [
        { from: "Y01", to: "pair" },
        { from: "pair", to: "Y12" },
        { from: "PTree", to: "Y01", dashed: true },
        { from: "PTree", to: "Y12", arrow: true, bend: 0.2, label: "m" },
        { from: "Y12", to: "PTree", arrow: true, bend: 0.2 },
        { from: "Y12", to: "loss", arrow: true, label: "belief" },
      ],
    ),
};

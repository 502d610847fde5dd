import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import which from "which";
import { linePlot, table } from "../../lib/figure";
import { createPlotlySpec } from "../../lib/figure/plot/spec";
import { resolveProject } from "../project";
import { createCodeCell, serializeNotebook, createMarkdownCell } from "../project.testing";
import { writePublishedSite } from "./published";
import { writeFiles } from "../files";

const executablePath = which.sync("chromium", { nothrow: true });
const SPECIAL_CHARACTERS = `<b>&amp;%_\\=1+1"'</script>`;
const NAME = "a #1 & 100%";
const PHONE = { viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true };

function createProjectFiles() {
  const rows = [SPECIAL_CHARACTERS, "plain"].flatMap((series, i) =>
    [1, 2].map((x) => ({ series, x, y: x + i })),
  );
  const plot = linePlot(rows, { name: "lines", x: "x", y: "y", series: "series", width: 600 });
  const spec = createPlotlySpec(plot);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="600" height="${spec.layout.height}"/>`;
  const outputs = [
    {
      "application/vnd.plotly.v1+json": spec,
      "image/svg+xml": svg,
      "text/plain": SPECIAL_CHARACTERS,
    },
    { "text/html": "<script>window.ran = 1</script><img src='data:,' onerror='window.ran = 1'>" },
  ].map((data) => ({ output_type: "display_data", data }));
  const claims = ["reproduced", "contradicted", "reproduced"].map((verdict, i) => {
    return {
      claim: `${SPECIAL_CHARACTERS} ${i}`,
      paper: SPECIAL_CHARACTERS,
      ours: 1.5,
      interval: [1, 2],
      verdict,
    };
  });
  const figures = [plot, table(rows, { name: "rows", title: SPECIAL_CHARACTERS })];
  return Object.entries({
    [`notebooks/${NAME}.ipynb`]: serializeNotebook(createMarkdownCell("# An essay"), {
      ...createCodeCell(`// ${SPECIAL_CHARACTERS}`),
      outputs,
    }),
    [`figures/${NAME}/claims.json`]: JSON.stringify(claims),
    [`figures/${NAME}/results.json`]: JSON.stringify({ figures, claims: [] }),
    [`figures/${NAME}/lines.svg`]: svg,
    [`figures/${NAME}/rows.tex`]: "a table",
  });
}

describe.skipIf(!executablePath)("in Chromium, from files and with no network", () => {
  let root, home, browser;
  beforeAll(async () => {
    root = mkdtempSync(join(tmpdir(), "tree lab "));
    writeFiles(root, new Map(createProjectFiles()));
    home = pathToFileURL(await writePublishedSite(resolveProject(root))).href;
    browser = await chromium.launch({ executablePath });
  });
  afterAll(async () => {
    await browser?.close();
    rmSync(root, { recursive: true });
  });

  /** Opens the home page and follows `link`. A script error or network request fails the test. */
  async function openPage(link, device = {}) {
    const page = await browser.newPage({ offline: true, ...device });
    page.setDefaultTimeout(100_000);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("request", (sent) => /^(file|data):/.test(sent.url()) || errors.push(sent.url()));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(home);
    await page.getByRole("link", { name: link }).first().click();
    await page.waitForLoadState();
    return page;
  }
  const getHorizontalOverflow = (page) =>
    page.evaluate("document.documentElement.scrollWidth - 360");

  test("the index lists each claim as it was written, and filters by verdict", async () => {
    const page = await openPage("Claims", PHONE);
    const getVisibleClaims = () => page.locator(".claims tbody th:visible").allTextContents();
    expect(await getVisibleClaims()).toEqual([0, 1, 2].map((i) => `${SPECIAL_CHARACTERS} ${i}`));
    await page.getByLabel("contradicted (1)").check();
    expect(await getVisibleClaims()).toEqual([`${SPECIAL_CHARACTERS} 1`]);
    expect(await getHorizontalOverflow(page)).toBe(0);
  });

  test("the gallery shows figures and tables, with their files", async () => {
    const page = await openPage("Figures", PHONE);
    await page.waitForFunction(() => document.images[0].naturalWidth === 600);
    expect(await page.locator("caption").textContent()).toBe(SPECIAL_CHARACTERS);
    const url = await page.getByLabel("Download rows.tex").evaluate((link) => link.href);
    expect(readFileSync(new URL(url), "utf8")).toBe("a table");
    expect(await getHorizontalOverflow(page)).toBe(0);
  });

  test("a plot is interactive and fits a phone, and a notebook's scripts never run", async () => {
    const page = await openPage("An essay", PHONE);
    await page.locator("figure.interactive").waitFor();
    expect(await page.locator(".legendtext").allTextContents()).toEqual([
      SPECIAL_CHARACTERS,
      "plain",
    ]);
    const traces = page.locator(".scatterlayer .trace");
    const before = await traces.count();
    await page.locator(".legendtoggle").last().click();
    await expect.poll(() => traces.count(), { timeout: 60_000 }).toBeLessThan(before);
    const { x, width } = await page.locator(".main-svg").first().boundingBox();
    expect([x >= 0, x + width <= 360, await getHorizontalOverflow(page)]).toEqual([true, true, 0]);
    expect(await page.evaluate("window.ran")).toBeUndefined();
  });

  const getArcs = (page, panel) =>
    page.locator(`#${panel} > svg [data-arc]`).evaluateAll((all) => all.map((g) => g.dataset.arc));
  const getArcWeight = (page, panel, arc) =>
    page.locator(`#${panel} [data-weight="${arc}"]`).textContent();
  const getStatistics = (page, panel) => page.locator(`#${panel} dd`).allTextContents();

  test("the playground matches the closed-form results for two words", async () => {
    const page = await openPage("Playground");
    await page.getByLabel("Sentence").fill("a b");
    await page.getByLabel("a to b", { exact: true }).fill("1");
    // One tree leads by 1 and differs in two arcs: softmax is e/(1 + e), SparseMAP 1/2 + 1/4.
    expect(await getArcs(page, "best")).toEqual(["0 1", "1 2"]);
    expect(await getArcWeight(page, "marginals", "1 2")).toBe("0.73");
    expect(await getArcWeight(page, "sparse", "1 2")).toBe("0.75");
    const getTopFrequency = () => page.locator("#samples td").nth(1).textContent().then(parseFloat);
    const first = await getTopFrequency();
    await page.getByRole("button", { name: "Resample" }).click();
    expect(await getTopFrequency()).not.toBe(first);
    expect(Math.abs(first - 73.1)).toBeLessThan(5);

    await page.locator("#arc-score").fill("-3");
    expect(await page.getByLabel("a to b", { exact: true }).inputValue()).toBe("-3");
    expect(await getArcs(page, "best")).toEqual(["0 2", "2 1"]);
    expect(await getArcWeight(page, "marginals", "1 2")).toBe("0.05");
    expect(await getStatistics(page, "sparse")).toEqual(["1 tree"]);

    await page.getByLabel("forbid").check();
    await page.getByLabel("b to a", { exact: true }).fill("");
    expect(await page.getByRole("alert").textContent()).toContain("No tree is possible");
    await page.getByLabel("Roots").selectOption("many");
    expect(await getArcs(page, "best")).toEqual(["0 1", "0 2"]);
  });

  test("the playground's families, limits and words, on a phone", async () => {
    const page = await openPage("Playground", PHONE);
    await page.getByRole("button", { name: "A tie" }).click();
    expect((await getStatistics(page, "marginals"))[0]).toBe(Math.log(7).toFixed(2));
    await page.getByRole("button", { name: "Crossing arcs" }).click();
    expect(await getArcs(page, "best")).not.toContain("1 5");
    await page.locator("#family").selectOption("spanningTrees");
    expect(await getArcs(page, "best")).toContain("1 5");
    await page.locator("#factor").fill("0");
    expect((await getStatistics(page, "marginals"))[0]).toBe(Math.log(5 ** 4).toFixed(2));

    await page.getByLabel("Sentence").fill("w ".repeat(13));
    expect(await page.getByRole("alert").textContent()).toContain("1 to 12 words");
    await page.getByLabel("Sentence").fill(`${SPECIAL_CHARACTERS} __proto__ ${"w ".repeat(10)}`);
    const words = await page.locator("#best text").allTextContents();
    expect(words.slice(1, 3)).toEqual([SPECIAL_CHARACTERS, "__proto__"]);
    expect([await page.locator("main b").count(), await getHorizontalOverflow(page)]).toEqual([
      0, 0,
    ]);
  });
});

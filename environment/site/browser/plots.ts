// Replaces each plot's static image with an interactive Plotly graph as it nears the viewport.
import type { PlotlySpec } from "../../../lib/figure/plot/spec";

declare const Plotly: { newPlot(graph: Element, spec: PlotlySpec): Promise<unknown> };

async function activatePlot(figure: HTMLElement): Promise<void> {
  const spec: PlotlySpec = JSON.parse(figure.dataset.plot!);
  const image = figure.querySelector("img")!;
  await image.decode();
  // On a touch screen, a drag must scroll the page.
  if (matchMedia("(pointer: coarse)").matches) spec.layout.dragmode = false;
  const { naturalWidth: width, naturalHeight: height } = image;
  Object.assign(spec.layout, { width, height });

  // The layout is computed for a fixed width, so on a narrow screen scale the graph like the image.
  const graph = figure.appendChild(document.createElement("div"));
  graph.style.width = `${width}px`;
  await Plotly.newPlot(graph, spec);
  new ResizeObserver(() => {
    graph.style.left = `${image.offsetLeft}px`;
    graph.style.transform = `scale(${image.width / width})`;
  }).observe(figure);
  figure.classList.add("interactive");
}

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
      observer.unobserve(target);
      void activatePlot(target as HTMLElement);
    }
  },
  { rootMargin: "400px" },
);
document.querySelectorAll("figure[data-plot]").forEach((figure) => observer.observe(figure));

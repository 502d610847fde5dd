import { groupInOrder } from "../rows";
import { formatElement } from "../svg";
import { VECTOR_PREFIX } from "./serialize";

/** Plotly paints heat map cells on a canvas. This substitute records them as vector paths. */
export class VectorCanvas {
  fillStyle = "";
  private readonly cells: { fill: string; path: string }[] = [];

  fillRect(x: number, y: number, width: number, height: number): void {
    const [red, green, blue, alpha] = this.fillStyle.match(/[\d.]+/g)!.map(Number);
    if (alpha === 0) return;
    const path = `M${x} ${y}h${width}v${height}h${-width}z`;
    this.cells.push({ fill: `rgb(${red},${green},${blue})`, path });
  }

  toDataURL(): string {
    const paths = groupInOrder(this.cells, (cell) => cell.fill).map((cells) =>
      formatElement("path", { d: cells.map((cell) => cell.path).join(""), fill: cells[0].fill }),
    );
    return VECTOR_PREFIX + paths.join("");
  }
}

import { SAMPLE_STAMP } from "../theme";

/** The diagrams' colours, as mixtures of TikZ's predefined colours. */
export const TIKZ_COLORS = {
  wrong: "red!80!black",
  missed: "green!45!black",
  weighted: "blue!60!black",
};

/** The line that draws `SAMPLE_STAMP`, or no lines if `sample` is false. */
export function formatStampLines({ sample }: { sample: boolean }): string[] {
  const style = `anchor=north east, font=\\scriptsize, text=${TIKZ_COLORS.wrong}`;
  return sample ? [`\\node[${style}] at (current bounding box.south east) {${SAMPLE_STAMP}};`] : [];
}

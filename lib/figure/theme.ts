/** In `viewBox` units. The options `preset` and `fontSize` scale the whole picture. */
export const FONT_SIZE = { title: 14, body: 13, label: 12, small: 10.5 };

export const BLACK = "#222222";
export const GREY = "#666666";
export const LIGHT_GREY = "#e8e8e8";
export const BLUE = "#0b5394";
export const RED = "#c8440a";
export const GREEN = "#00795a";

export const SMALL_TEXT = { size: FONT_SIZE.small, color: GREY };
export const ERROR_COLORS = { wrong: RED, missed: GREEN };

export const SAMPLE_STAMP = "synthetic sample";

// Okabe and Ito's palette, ordered so that adjacent colours also differ in lightness. The last is
// violet, because their pink appears grey with deuteranopia.
const COLORS = [BLUE, "#e69f00", "#009e73", "#cc79a7", "#333333", "#56b4e9", RED, "#8c6bff"];
// The arrays differ in length, so that combinations repeat only after many series.
const DASHES = ["solid", "7px,3px", "2px,2px", "9px,3px,2px,3px", "13px,4px", "4px,4px", "2px,5px"];
const MARKERS = "circle square diamond triangle-up triangle-down cross x star pentagon".split(" ");
// The first two bar series have no hatching, because they differ enough in lightness.
const HATCHES = ["/", ".", "\\", "x", "-", "|", "+"];

export interface SeriesStyle {
  color: string;
  dash: string;
  marker: string;
  hatch: string;
}

export function getSeriesStyle(index: number): SeriesStyle {
  const selectItem = (list: string[]): string => list[index % list.length];
  const hatch = index < 2 ? "" : HATCHES[(index - 2) % HATCHES.length];
  return {
    color: selectItem(COLORS),
    dash: selectItem(DASHES),
    marker: selectItem(MARKERS),
    hatch,
  };
}

/** Mixes a `#rrggbb` colour with white: `strength` 0 is white, and 1 is `color`. */
export function tintColor(color: string, strength: number): string {
  return color.replace(/[0-9a-f]{2}/g, (channel) =>
    Math.round(255 + (parseInt(channel, 16) - 255) * strength)
      .toString(16)
      .padStart(2, "0"),
  );
}

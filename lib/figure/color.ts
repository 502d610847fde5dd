import { colord, extend } from "colord";
import { requireLazily } from "../platform/lazy-require";

extend([requireLazily("colord/plugins/names")]);

/** Converts a CSS colour, such as "teal", "#088" or "rgb(0,136,136)", to `#rrggbb`. */
export function toHexColor(color: string): string {
  const parsed = colord(color);
  if (!parsed.isValid()) {
    throw new RangeError(`"${color}" is not a colour. Use a CSS name, "#0b5394" or "rgb(…)".`);
  }
  return parsed.alpha(1).toHex();
}

import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Project } from "../../project";
import { type Page, formatLocation } from "./page";

/** Finds links to a missing file or heading. External URLs are not checked. */
export function findBrokenLinks({ root }: Project, pages: Page[]): string[] {
  return pages.flatMap(({ path, links }) =>
    links.flatMap(({ line, text: url }) => {
      if (URL.canParse(url)) return [];
      const [file, anchor] = url.split("#").map(decodeURIComponent);
      const target = file ? posix.join(posix.dirname(path), file) : path;
      const location = formatLocation(path, line);
      if (!existsSync(join(root, target))) return `${location}: There is no ${target}.`;
      const anchors = pages.find((page) => page.path === target)?.anchors;
      if (!anchor || !anchors || anchors.includes(anchor)) return [];
      return `${location}: ${target} has no heading #${anchor}.`;
    }),
  );
}

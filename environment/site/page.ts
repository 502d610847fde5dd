import { posix } from "node:path";
import { type Html, markup } from "./html";
import { createAnchor } from "./markdown";

/** Allows only the site's scripts, and no resource from another origin. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src data:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

export type Script = "plots" | "plotly" | "playground";

export interface Page {
  /** Relative to the site root, with forward slashes. */
  path: string;
  title: string;
  body: Html;
  scripts?: Script[];
}

/** Returns the URL of the file `to`, relative to the page `from`. */
export function getRelativeUrl(to: string, from = "index.html"): string {
  const path = posix.relative(posix.dirname(`/${from}`), `/${to}`);
  return path.split("/").map(encodeURIComponent).join("/");
}

/** Unlike `decodeURIComponent`, does not throw on a malformed escape. */
function decodeUrlComponent(text: string): string {
  return new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get("")!;
}

/** Maps the path of a project file to its path on the site. */
export type LinkTargets = ReadonlyMap<string, string>;

/** Returns the site URL for a link in the page `from`, or undefined if the target is missing. */
export function resolveLink(url: string, from: string, targets: LinkTargets): string | undefined {
  if (/^([a-z][a-z\d+.-]*:|\/\/)/i.test(url)) return url;
  const [path, section] = url.split("#").map(decodeUrlComponent);
  const anchor = section ? `#${createAnchor(section)}` : "";
  if (path === "") return anchor;
  const target = targets.get(posix.join(posix.dirname(from), path));
  return target && getRelativeUrl(target, from) + anchor;
}

export function renderPage(page: Page, site: { name: string; hasManual: boolean }): string {
  const getUrl = (path: string): string => getRelativeUrl(path, page.path);
  const renderTab = (name: string, path: string, anchor = ""): Html =>
    markup`<a href="${getUrl(path)}${anchor}"${!anchor && path === page.path && markup` aria-current="page"`}>${name}</a>`;
  const scripts = (page.scripts ?? []).map(
    (name) => markup`<script defer src="${getUrl(`assets/${name}.js`)}"></script>`,
  );
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_SECURITY_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${[...new Set([page.title, site.name])].join(" · ")}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${getUrl("assets/site.css")}">
${scripts}
</head>
<body>
<header>
<a class="brand" href="${getUrl("index.html")}">${site.name}</a>
<nav aria-label="Site">
${renderTab("Notebooks", "index.html", "#notebooks")}
${site.hasManual && renderTab("Manual", "index.html", "#manual")}
${renderTab("Claims", "index.html", "#claims")}
${renderTab("Figures", "gallery.html")}
${renderTab("Playground", "playground.html")}
</nav>
</header>
${page.body}
</body>
</html>
`.text;
}

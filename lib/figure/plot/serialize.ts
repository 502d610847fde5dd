import { computeSha256 } from "../../platform/hash";
import { escapeMarkup, formatElement, roundLength } from "../svg";
import { BLACK } from "../theme";

/** An element whose `href` is this prefix followed by markup is serialized as that markup. */
export const VECTOR_PREFIX = "vector:";

/** Properties that only an interactive page needs, or that the root element already sets. */
const UNUSED_PROPERTY =
  /^(class|data-.*|style|cursor|pointer-events|font-family|white-space|xmlns.*|vector-effect)$/;
const DEFAULT_PROPERTY =
  /^((fill-|stroke-|stop-)?opacity=1|font-(weight|style|variant)=normal|text-(transform|shadow|decoration-line)=none|[^=]*=)$/;
const CONTAINERS = new Set(["g", "defs", "text", "tspan", "clipPath"]);
const SHAPES = new Set(["path", "rect", "circle"]);

function getProperties(node: Element): Record<string, string> {
  // linkedom lists attributes in reverse order.
  const names = [...node.getAttributeNames()].reverse();
  const attributes = names.map((name) => [name, node.getAttribute(name)!]);
  const styles = (node.getAttribute("style") ?? "")
    .split(";")
    .map((declaration) => declaration.split(/:(.*)/, 2).map((text) => text.trim()))
    .filter(([name]) => name);
  const properties: Record<string, string> = {};
  for (const [name, value] of [...attributes, ...styles]) {
    if (UNUSED_PROPERTY.test(name) || DEFAULT_PROPERTY.test(`${name}=${value}`)) continue;
    properties[name] = name === "id" || /^(url|vector)/.test(value) ? value : compactValue(value);
  }
  return properties;
}

function compactValue(value: string): string {
  return value
    .replace(/-?\d+\.\d{3,}(e-\d+)?/g, (number) => String(roundLength(Number(number))))
    .replace(/(\d)px/g, "$1")
    .replaceAll(", ", ",");
}

function isInvisible(tag: string, properties: Record<string, string>): boolean {
  if (properties.display === "none" || properties.opacity === "0") return true;
  if (tag === "path" && (!properties.d || properties.d === "M0,0")) return true;
  const isZero = (name: string): boolean => properties[name] === "0";
  const lacksFill = /^(none|transparent)$/.test(properties.fill) || isZero("fill-opacity");
  const lacksStroke = !properties.stroke || isZero("stroke-width") || isZero("stroke-opacity");
  return SHAPES.has(tag) && lacksFill && lacksStroke;
}

export function serializeNode(node: Node): string {
  if (node.nodeType === node.TEXT_NODE) return escapeMarkup(node.nodeValue!);
  const tag = (node as Element).localName;
  const properties = getProperties(node as Element);
  if (isInvisible(tag, properties)) return "";
  const link = properties.href ?? properties["xlink:href"];
  if (link?.startsWith(VECTOR_PREFIX)) {
    const transform = properties.x && `translate(${properties.x},${properties.y})`;
    return formatElement("g", { transform }, link.slice(VECTOR_PREFIX.length));
  }
  const content = [...node.childNodes].map(serializeNode).join("");
  if (CONTAINERS.has(tag) && !content) return "";
  if (tag === "g" && Object.keys(properties).length === 0) return content;
  return formatElement(tag, properties, content);
}

/** A content hash, so that the ids of SVGs inlined in one page cannot conflict. */
export function computeId(definition: string): string {
  return `p${computeSha256(definition).slice(0, 8)}`;
}

/** Replaces Plotly's random ids with content hashes, and removes unused definitions. */
function withStableIds(markup: string): string {
  const names = new Map<string, string>();
  const reference = /url\(['"]?(?:&#39;|&quot;)?#(.*?)(?:&#39;|&quot;)?\)/g;
  const used = new Set([...markup.matchAll(reference)].map((match) => match[1]));
  const defined = markup.replace(
    /<(clipPath|pattern|linearGradient)([^>]*?) id="([^"]*)"(.*?<\/\1>)/g,
    (_, tag: string, before: string, id: string, rest: string) => {
      const name = computeId(before + rest);
      const isNew = ![...names.values()].includes(name);
      if (used.has(id)) names.set(id, name);
      return used.has(id) && isNew ? `<${tag}${before} id="${name}"${rest}` : "";
    },
  );
  return defined
    .replace(/<defs id="[^"]*"/g, "<defs")
    .replace(/<[^>]*url\([^>]*>/g, (tag) =>
      tag.replace(reference, (_, id: string) => `url(#${names.get(id)})`),
    );
}

/** Serializes a rendered plot compactly, with CSS styles converted to presentation attributes. */
export function serializePlot(graph: Element): string {
  const layers = [...graph.querySelectorAll("svg.main-svg")].flatMap((svg) => [...svg.children]);
  return formatElement("g", { fill: BLACK }, withStableIds(layers.map(serializeNode).join("")));
}

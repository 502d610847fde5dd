export interface Markdown {
  kind: "markdown";
  text: string;
}

/** Markdown for `show`, for text that contains computed values. */
export function markdown(text: string): Markdown {
  return { kind: "markdown", text };
}

/** Quotes `text` as a code span, so that `markdown` does not interpret it. */
export function literal(text: string): string {
  const fence = "`".repeat(text.split("`").length);
  return `${fence} ${text.replace(/[\r\n]+/g, " ")} ${fence}`;
}

export function isMarkdown(value: unknown): value is Markdown {
  const candidate = value as Partial<Markdown> | null | undefined;
  return candidate?.kind === "markdown" && typeof candidate.text === "string";
}

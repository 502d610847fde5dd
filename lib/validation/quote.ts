const MAX_QUOTE_LENGTH = 60;

/** Quotes user input for an error message: truncated, with control characters escaped. */
export function quote(text: string): string {
  const excerpt = text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH)}…` : text;
  return JSON.stringify(excerpt);
}

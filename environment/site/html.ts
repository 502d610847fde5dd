import escape from "lodash/escape";

/** A string of HTML, which `markup` does not escape. */
export class Html {
  constructor(readonly text: string) {}
}

type TemplateValue = Html | string | number | false | undefined | readonly TemplateValue[];

function renderValue(value: TemplateValue): string {
  if (value instanceof Html) return value.text;
  if (Array.isArray(value)) return value.map(renderValue).join("");
  return value === false || value === undefined ? "" : escape(String(value));
}

/** A template tag that escapes every value except `Html`, and concatenates arrays. */
export function markup(strings: TemplateStringsArray, ...values: TemplateValue[]): Html {
  return new Html(String.raw({ raw: strings }, ...values.map(renderValue)));
}

import { stripVTControlCharacters } from "node:util";

const { raw } = String;

/** Makes the lowercase letters of `pattern` match either case. The `i` flag would disable \p{Lu}. */
function ignoreCase(pattern: string): string {
  return pattern.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}

/** These scripts are written without spaces, so each character is a token. */
const UNSPACED = raw`\p{sc=Han}\p{sc=Hiragana}`;
/** A letter, mark or number of any other script. */
const LETTER = raw`[^\p{P}\p{S}\p{Z}\p{C}${UNSPACED}]`;
const CLITIC = `(?:${ignoreCase("n't|'(?:s|m|d|re|ve|ll)")})(?!${LETTER})`;
/** Invisible characters, such as soft hyphens and direction marks. U+200B separates words. */
const FORMAT = raw`(?:(?![\u200B\uFEFF])\p{Cf})`;
/** Hyphens, the apostrophe, Catalan's middle dot, and Hebrew's geresh and gershayim. */
const CONNECTOR = raw`(?:[-'\u2010\u2011\u00B7\u05F3\u05F4]|${FORMAT}+)`;
const WORD_PART = [
  `(?!${CLITIC})(?:${LETTER}|(?<=${LETTER})${CONNECTOR}(?=${LETTER}))`,
  raw`(?<=${LETTER})[\u200C\u200D\u05F3]`,
  raw`(?<=\p{Nd})[.,:\u066B\u066C\uFF0E](?=\p{Nd})`,
  raw`(?<=\p{Nd}[eE])\+(?=\p{Nd})`,
  raw`(?<=\p{Lu})&(?=\p{Lu})`,
].join("|");
const WORD = `(?:${WORD_PART})+`;
const LEADING_DECIMAL_POINT = raw`(?<![\p{L}\p{N}.)])\.(?=\p{Nd})`;

const URL_CHARACTER = raw`[^\s<>"()\[\]“”«»\u3000-\u303F\uFF00-\uFF65]`;
const URL_PARENTHESES = raw`\(${URL_CHARACTER}*\)`;
/** A URL does not end in the punctuation of the sentence around it. */
const URL_TAIL = raw`(?:${URL_CHARACTER}|${URL_PARENTHESES})*(?:[\p{L}\p{M}\p{N}/=_#-]|${URL_PARENTHESES})`;
const HOST_LABEL = `(?:${LETTER}|-){1,63}`;
const FULL_URL = raw`(?:[A-Za-z]{2,16}://|${ignoreCase("www")}\.|mailto:)${URL_TAIL}`;
const BARE_DOMAIN = raw`(?=${LETTER})(?:${HOST_LABEL}\.){1,8}(?:com|org|net|edu|gov|io|(?:co|ac)\.[a-z]{2})(?:\.[a-z]{2})?(?!${LETTER})(?:/(?:${URL_TAIL})?)?`;
const EMAIL = raw`${LETTER}(?:${LETTER}|[._%+'-]){0,63}@${HOST_LABEL}(?:\.${HOST_LABEL})+`;

const ABBREVIATION_STEM = [
  // U.S., e.g. and Ph.D.
  raw`(?:\p{Lu}\p{Ll}?|\p{Ll})(?:\.[\p{Lu}\p{Ll}]){1,15}|[BM]\.Sc`,
  ignoreCase("mrs?|ms|dr|prof|jr|sr|st|mt|vs|etc|inc|ltd|corp|dept|approx|blvd|cf|ph\\.d"),
  "Co|Bros|Gen|Gov|Sen|Rep|Rev|Lt|Col|Sgt|Capt|Ave|Jan|Feb|Apr|Aug|Sept?|Oct|Nov|Dec",
  "(?<=et )al",
  raw`(?:${ignoreCase("nos?|figs?|vol|pp?|eq|ch|sec|mar|jun|jul")})(?=\. ?\p{Nd})`,
  // An initial before a name.
  raw`(?!I)\p{Lu}(?=\. \p{Lu})`,
].join("|");
/** The final period is part of the token unless it starts an ellipsis. */
const ABBREVIATION = raw`(?:${ABBREVIATION_STEM})\.(?!\.\.)(?:-${WORD})?`;
const UNTERMINATED_INITIALS = raw`\p{L}(?:\.\p{L}){1,15}(?!${LETTER})`;

const MODIFIERS = raw`[\p{M}\p{Emoji_Modifier}\u{E0020}-\u{E007F}]*`;
const KEYCAP = raw`[#*\d]\uFE0F?\u20E3`;
const FLAG = raw`\p{RI}{2}`;
/** Any other visible character, with its combining marks or the rest of its emoji sequence. */
const SYMBOL = raw`[^\s\p{Cc}\p{Cf}]${MODIFIERS}(?:\u200D\p{Extended_Pictographic}${MODIFIERS})*`;

const DOTTED_TOKENS = [FULL_URL, EMAIL, BARE_DOMAIN, ABBREVIATION, UNTERMINATED_INITIALS];
const ALTERNATIVES = [
  // Fast paths for the most frequent tokens.
  raw`[A-Za-z]+(?=[ ,!?;)"]|$)|[,.:](?= |$)|[!?;()"](?=[ -~]|$)|[${UNSPACED}]${MODIFIERS}`,
  KEYCAP,
  CLITIC,
  raw`(?:(?!\u20E3)${LETTER})+(?=\s|$)`,
  // These are slow to fail, and each has a period or colon within its first 130 characters.
  raw`(?=[^\s.:]{1,129}[.:])(?:${DOTTED_TOKENS.join("|")})`,
  `(?:${LEADING_DECIMAL_POINT})?${WORD}`,
  raw`\.{2,}|-{2,}`,
  FLAG,
  SYMBOL,
];
const TOKEN = new RegExp(raw`(?! )(?:${ALTERNATIVES.join("|")})`, "gu");

/**
 * Tokenizes `text` approximately as the Penn Treebank does: "It isn't well-made." returns It, is,
 * n't, well-made and the period. An abbreviation, URL, e-mail address, number or emoji is one token.
 */
export function splitWords(text: string): string[] {
  // Printable ASCII needs no normalization.
  if (!/[^ -~]/.test(text)) return text.match(TOKEN) ?? [];
  const plainText = text.includes("\u001B") ? stripVTControlCharacters(text) : text;
  return plainText.normalize().replaceAll("’", "'").match(TOKEN) ?? [];
}

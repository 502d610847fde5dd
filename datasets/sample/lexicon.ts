// Lists are sorted by decreasing frequency. A few forms, such as "watch", have two parts of speech.

const parseList = (text: string): string[] => text.split(" ");

export const ANIMATES = parseList(
  "dog farmer cook pilot owl teacher guard sailor rabbit painter otter doctor baker poet miner",
);
export const THINGS = parseList(
  "book letter boat song plan watch picture basket report kite drum map",
);
/** "With" and one of these modifies the verb; "with" and an ornament modifies the object. */
export const TOOLS = parseList("telescope brush rope lamp hammer ladder");
export const ORNAMENTS = parseList("stripe ribbon spot handle button feather");
export const LOCATIONS = parseList("garden river market bridge tower harbour meadow");
export const LOCATIVE_PREPOSITIONS = parseList("in near behind under");
export const NAMES = parseList("Paris Cairo Lima Oslo Kyoto");
export const TRANSITIVE = parseList(
  "watch paint follow help clean report visit lift guard pull cook",
);
export const INTRANSITIVE = parseList("wait laugh walk jump rest shout work listen");
export const REPORTING = parseList("claim report explain doubt");
export const ADVERBS = parseList("often quickly quietly today slowly again");
export const NUMERALS = parseList("two three four ten");
export const NEUTRAL_ADJECTIVES = parseList("old small young red tall round wooden");
export const POSITIVE_ADJECTIVES = parseList("good kind lovely brave clever");
export const NEGATIVE_ADJECTIVES = parseList("bad dull cruel ugly rude");

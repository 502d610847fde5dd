import type { Random } from "../../lib/math";
import * as lexicon from "./lexicon";
import type { Child, Phrase, Token } from "./phrase";

/** The probability of each construction. */
export const RATES = {
  adjective: 0.3,
  pronoun: 0.2,
  nounModifier: 0.22,
  relativeClause: 0.12,
  withPhrase: 0.35,
  locative: 0.2,
  adverb: 0.2,
  negation: 0.2,
  past: 0.35,
  coordination: 0.12,
};

/** Scales a construction's probability at each level of embedding, so that generation ends. */
const DECAY = 0.7;

function createToken(form: string, upos: string, xpos: string, feats = "_", lemma = form): Token {
  return { form, lemma, upos, xpos, feats };
}

/** A child without a relation is the head. */
function createPhrase(label: string, ...children: (Child | Phrase | Token)[]): Phrase {
  return {
    label,
    children: children.map((child) => (Array.isArray(child) ? child : ["head", child])),
  };
}

function createPrepositional(preposition: string, object: Phrase): Phrase {
  return createPhrase("PP", ["case", createToken(preposition, "ADP", "IN")], object);
}

const addSuffixS = (lemma: string): string => lemma + (/(ch|sh)$/.test(lemma) ? "es" : "s");
const formatNumber = (isPlural: boolean): string => (isPlural ? "Number=Plur" : "Number=Sing");
const NOT: Child = ["advmod", createToken("not", "PART", "RB", "Polarity=Neg")];
const VERY: Child = ["advmod", createToken("very", "ADV", "RB")];
const THAT: Child = ["mark", createToken("that", "SCONJ", "IN")];
const COMMA: Child = ["punct", createToken(",", "PUNCT", ",")];
const PERIOD: Child = ["punct", createToken(".", "PUNCT", ".")];
const RELATIVE_PRONOUN: Child = ["nsubj", createPhrase("WHNP", createToken("that", "PRON", "WDT"))];

/** Samples from an English-like grammar with Penn Treebank brackets and UD relations. */
export function sampleSentence(rates: typeof RATES, random: Random): Phrase {
  const sampleBoolean = (probability: number): boolean => random.uniform() < probability;
  const shouldUse = (construction: keyof typeof RATES, depth = 0): boolean =>
    sampleBoolean(rates[construction] * DECAY ** depth);
  /** Zipf's law: the kth word has weight 1/k. */
  const sampleWord = (words: string[]): string =>
    words[random.categorical(words.map((_, rank) => 1 / (rank + 1)))];

  /** The verb agrees in number with the subject's head, across any modifiers. */
  function sampleClause(depth: number): Phrase {
    const isPlural = sampleBoolean(0.4);
    const pronoun = sampleWord(isPlural ? ["they", "we"] : ["she", "he"]);
    const subject = shouldUse("pronoun")
      ? createPhrase("NP", createToken(pronoun, "PRON", "PRP", formatNumber(isPlural)))
      : sampleNounPhrase(lexicon.ANIMATES, isPlural, depth);
    return createPhrase("S", ["nsubj", subject], samplePredicate(isPlural, depth));
  }

  function sampleAdjective(neutralProbability: number): Token {
    const polar = sampleBoolean(0.5) ? lexicon.POSITIVE_ADJECTIVES : lexicon.NEGATIVE_ADJECTIVES;
    const adjectives = sampleBoolean(neutralProbability) ? lexicon.NEUTRAL_ADJECTIVES : polar;
    return createToken(sampleWord(adjectives), "ADJ", "JJ");
  }

  function sampleBaseNounPhrase(nouns: string[], isPlural = sampleBoolean(0.3)): Phrase {
    const lemma = sampleWord(nouns);
    const [form, xpos] = isPlural ? [addSuffixS(lemma), "NNS"] : [lemma, "NN"];
    const noun = createToken(form, "NOUN", xpos, formatNumber(isPlural), lemma);
    const modifiers: [string, Token][] = [];
    while (shouldUse("adjective", 2 * modifiers.length))
      modifiers.unshift(["amod", sampleAdjective(0.6)]);
    if (isPlural && sampleBoolean(0.15)) {
      modifiers.unshift(["nummod", createToken(sampleWord(lexicon.NUMERALS), "NUM", "CD")]);
    } else if (!isPlural || sampleBoolean(0.6)) {
      const article = /^[aeiou]/.test(modifiers[0]?.[1].form ?? form) ? "an" : "a";
      const determiners = isPlural ? ["the", "some"] : ["the", article, "that", "every"];
      modifiers.unshift(["det", createToken(sampleWord(determiners), "DET", "DT")]);
    }
    return createPhrase("NP", ...modifiers, noun);
  }

  function sampleNounPhrase(nouns: string[], isPlural: boolean, depth: number): Phrase {
    const base = sampleBaseNounPhrase(nouns, isPlural);
    if (shouldUse("nounModifier", depth)) {
      return createPhrase("NP", base, ["nmod", sampleLocative(depth + 1)]);
    }
    if (nouns !== lexicon.ANIMATES || !shouldUse("relativeClause", depth)) return base;
    const clause = createPhrase("S", samplePredicate(isPlural, depth + 1));
    return createPhrase("NP", base, ["acl:relcl", createPhrase("SBAR", RELATIVE_PRONOUN, clause)]);
  }

  function sampleLocative(depth: number): Phrase {
    const object = sampleBoolean(0.15)
      ? createPhrase("NP", createToken(sampleWord(lexicon.NAMES), "PROPN", "NNP", "Number=Sing"))
      : sampleNounPhrase(lexicon.LOCATIONS, sampleBoolean(0.4), depth);
    return createPrepositional(sampleWord(lexicon.LOCATIVE_PREPOSITIONS), object);
  }

  function samplePredicate(isPlural: boolean, depth: number): Phrase {
    const isPast = shouldUse("past");
    const isNegated = shouldUse("negation");
    /** `forms` are the present singular, the present plural and the past. */
    const inflectVerb = (lemma: string, upos: string, forms: string[]): Token => {
      const index = isPast ? 2 : Number(isPlural);
      const feats = isPast ? "Tense=Past" : `${formatNumber(isPlural)}|Tense=Pres`;
      return createToken(forms[index], upos, ["VBZ", "VBP", "VBD"][index], feats, lemma);
    };

    // Copular, transitive, intransitive or reporting.
    const kind = random.categorical([2.5, 4.5, 2, DECAY ** depth]);
    if (kind === 0) {
      const copula = inflectVerb("be", "AUX", ["is", "are", isPlural ? "were" : "was"]);
      const degree = shouldUse("adverb") ? [VERY] : [];
      const predicative = createPhrase("ADJP", ...degree, sampleAdjective(0.15));
      return createPhrase("VP", ["cop", copula], ...(isNegated ? [NOT] : []), predicative);
    }
    const verbs = [lexicon.TRANSITIVE, lexicon.INTRANSITIVE, lexicon.REPORTING][kind - 1];
    const lemma = sampleWord(verbs);
    const complements: Child[] =
      kind === 3
        ? [["ccomp", createPhrase("SBAR", THAT, sampleClause(depth + 1))]]
        : [...(kind === 1 ? sampleObject(depth) : []), ...sampleAdjuncts(depth)];
    if (!isNegated) {
      const verb = inflectVerb(lemma, "VERB", [addSuffixS(lemma), lemma, `${lemma}ed`]);
      return createPhrase("VP", verb, ...complements);
    }
    const infinitive = createToken(lemma, "VERB", "VB", "VerbForm=Inf");
    const auxiliary: Child = ["aux", inflectVerb("do", "AUX", ["does", "do", "did"])];
    return createPhrase("VP", auxiliary, NOT, createPhrase("VP", infinitive, ...complements));
  }

  /** The noun of a "with" phrase determines its attachment, unlike that of a locative phrase. */
  function sampleObject(depth: number): Child[] {
    const nouns = sampleBoolean(0.5) ? lexicon.THINGS : lexicon.ANIMATES;
    if (!shouldUse("withPhrase", depth)) {
      return [["obj", sampleNounPhrase(nouns, sampleBoolean(0.4), depth)]];
    }
    const object = sampleBaseNounPhrase(nouns);
    const isTool = sampleBoolean(0.5);
    const noun = sampleBaseNounPhrase(isTool ? lexicon.TOOLS : lexicon.ORNAMENTS);
    const modifier: Child = [isTool ? "obl" : "nmod", createPrepositional("with", noun)];
    return isTool ? [["obj", object], modifier] : [["obj", createPhrase("NP", object, modifier)]];
  }

  function sampleAdjuncts(depth: number): Child[] {
    const adjuncts: Child[] = [];
    if (shouldUse("locative", depth)) adjuncts.push(["obl", sampleLocative(depth + 1)]);
    if (!shouldUse("adverb", depth)) return adjuncts;
    const adverb = createToken(sampleWord(lexicon.ADVERBS), "ADV", "RB");
    return [...adjuncts, ["advmod", createPhrase("ADVP", adverb)]];
  }

  if (!shouldUse("coordination")) return createPhrase("S", ...sampleClause(0).children, PERIOD);
  const conjunction = createToken(sampleWord(["and", "but"]), "CCONJ", "CC");
  const first = sampleClause(0);
  const second = createPhrase("S", COMMA, ["cc", conjunction], ...sampleClause(0).children);
  return createPhrase("S", first, ["conj", second], PERIOD);
}

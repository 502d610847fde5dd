import type { Word } from "../../treebank/sentence";
import { removeTree } from "../input-schema";
import type { WordProperty } from "../word-properties";
import { hashText, hashInteger } from "./hash";
import type { LinkProperty } from "./properties";

const ROOT_HASH = hashInteger(1);

/** A sentence's property values, each computed when a template first needs it. */
export class SentenceFeatureCache {
  private readonly columns = new Map<WordProperty, number[]>();
  private readonly links = new Map<LinkProperty, ReturnType<LinkProperty>>();

  private constructor(
    readonly words: readonly Word[],
    private readonly heads: readonly number[] = [],
  ) {}

  /** The constructor is private, so that no property can read the gold tree. */
  static fromWords(words: readonly Word[]): SentenceFeatureCache {
    return new SentenceFeatureCache(removeTree(words));
  }

  get wordCount(): number {
    return this.words.length;
  }

  /** A cache for the same words, whose link properties can read `heads`. */
  withHeads(heads: readonly number[]): SentenceFeatureCache {
    return Object.assign(new SentenceFeatureCache(this.words, heads), { columns: this.columns });
  }

  /** The hash of the property's value at each position. Position 0 is the root. */
  getColumn(property: WordProperty): number[] {
    let column = this.columns.get(property);
    if (!column) {
      column = [ROOT_HASH];
      for (let i = 0; i < this.wordCount; i++) {
        column.push(hashText(String(property(this.words[i], i, this.words))));
      }
      this.columns.set(property, column);
    }
    return column;
  }

  getLink(property: LinkProperty): ReturnType<LinkProperty> {
    if (!this.links.has(property)) this.links.set(property, property(this.words, this.heads));
    return this.links.get(property)!;
  }
}

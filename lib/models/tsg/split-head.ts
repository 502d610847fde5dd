// The DMV as a context-free grammar whose fragments a TSG can learn (Blunsom and Cohn 2010). Each
// head H is split in two terminals. The rules on its left follow, and those on its right mirror them.
//
//   S       → L_H R_H       root(H)
//   L_H     → H | L¹_H      stop | proceed, with no child yet
//   L*_H    → H | L¹_H      stop | proceed, after a child
//   L¹_H    → L_C M_{C,H}   child(C | H, left)
//   M_{C,H} → R_C L*_H      1
import range from "lodash/range";
import { LEFT, RIGHT } from "../dmv/chart";
import { type DmvGrammar, createGrammar } from "../dmv/grammar";
import { type PackedForest, NO_ITEM } from "./packed-forest";
import { ABSENT, type Rules } from "./grammar";

const SIDES = [LEFT, RIGHT];
const VALENCES = [0, 1];

/** A symbol that can head a phrase: a tag, or a frequent word with its tag. */
export interface Head {
  tag: number;
  /** null for the tag's other words. */
  word: string | null;
  /** p(this symbol | its tag). */
  share: number;
}

/** The dependency arc of a forest edge. Words are indexed from 1, and the root is 0. */
export interface EdgeArc {
  edge: number;
  head: number;
  dependent: number;
}

/** The location of a rule's probability in a DMV grammar, and the factor that scales it. */
interface Parameter {
  getRow(dmv: DmvGrammar): number[];
  index: number;
  share: number;
}

export class SplitHeadGrammar {
  readonly rules: Rules;
  /** The rule M → R L* has none. */
  private readonly parameters: (Parameter | null)[] = [];
  // Rule ids, indexed as a DMV's parameters are, but by head symbol.
  private readonly root: number[];
  private readonly stop: number[][][];
  private readonly proceed: number[][][];
  private readonly child: number[][][];
  private readonly join: number[][][];

  constructor(readonly heads: readonly Head[]) {
    // There are few uses of any one category, so those of a kind and a side form a family.
    const family: number[] = [];
    const addCategory = (kind: number, side: number): number => family.push(2 * kind + side) - 1;
    const mapSides = <Value>(create: (h: number, side: number) => Value): Value[][] =>
      heads.map((_, h) => SIDES.map((side) => create(h, side)));
    const half = mapSides((_, side) => VALENCES.map((valence) => addCategory(valence, side)));
    const nonEmpty = mapSides((_, side) => addCategory(2, side));
    const middle = mapSides((_, side) => heads.map(() => addCategory(3, side)));
    const top = addCategory(4, 0);

    const columns: number[][] = [[], [], []];
    const addRule = (parent: number, children: number[], parameter: Parameter | null): number => {
      [parent, children[0], children[1]].forEach((c, i) => columns[i].push(c ?? ABSENT));
      return this.parameters.push(parameter) - 1;
    };
    const orderChildren = (side: number, pair: number[]): number[] =>
      side === LEFT ? pair : pair.reverse();
    const addDecisionRules = (name: "stop" | "proceed"): number[][][] =>
      mapSides((h, side) =>
        VALENCES.map((index) =>
          addRule(half[h][side][index], name === "stop" ? [] : [nonEmpty[h][side]], {
            getRow: (dmv) => dmv[name][heads[h].tag][side],
            index,
            share: 1,
          }),
        ),
      );
    this.root = heads.map(({ tag, share }, h) =>
      addRule(top, [half[h][LEFT][0], half[h][RIGHT][0]], {
        getRow: (dmv) => dmv.root,
        index: tag,
        share,
      }),
    );
    this.stop = addDecisionRules("stop");
    this.proceed = addDecisionRules("proceed");
    this.child = mapSides((h, side) => {
      const row = (dmv: DmvGrammar): number[] => dmv.child[heads[h].tag][side];
      return heads.map(({ tag, share }, c) => {
        const children = orderChildren(side, [half[c][side][0], middle[h][side][c]]);
        return addRule(nonEmpty[h][side], children, { getRow: row, index: tag, share });
      });
    });
    this.join = mapSides((h, side) =>
      heads.map((_, c) =>
        addRule(
          middle[h][side][c],
          orderChildren(side, [half[c][1 - side][0], half[h][side][1]]),
          null,
        ),
      ),
    );
    const [parent, left, right] = columns.map((column) => Int32Array.from(column));
    this.rules = { parent, left, right, family: Int32Array.from(family) };
  }

  /** P_C under a DMV over tags, so that a word's rules back off to its tag's. */
  getRuleProbabilities(dmv: DmvGrammar): Float64Array {
    return new Float64Array(
      this.parameters.map((parameter) =>
        parameter ? parameter.getRow(dmv)[parameter.index] * parameter.share : 1,
      ),
    );
  }

  /** Converts counts of rules to counts of a DMV's decisions. */
  countDecisions(ruleCounts: Float64Array, tagCount: number): DmvGrammar {
    const counts = createGrammar(tagCount, () => 0);
    this.parameters.forEach(
      (parameter, rule) =>
        parameter && (parameter.getRow(counts)[parameter.index] += ruleCounts[rule]),
    );
    return counts;
  }

  /**
   * Fills `forest` with every projective tree over `symbols`. A span's end words determine its
   * categories, so there are O(n³) edges. The edges that create arcs are appended to `arcs`.
   */
  fillForest(forest: PackedForest, symbols: readonly number[], arcs?: EdgeArc[]): void {
    const n = symbols.length;
    const createItems = (): Int32Array => new Int32Array(n * n);
    // Each is indexed by a head, then by the far end of its half or by its child.
    const half = SIDES.map(() => VALENCES.map(createItems));
    const middle = createItems();
    const [completeLeft, completeRight] = [half[LEFT][0], half[RIGHT][0]];
    const addDecisions = (
      rules: number[][][],
      h: number,
      side: number,
      end: number,
      childItem: number,
    ): void => {
      for (let valence = 0; valence < 2; valence++) {
        forest.addEdge(rules[symbols[h]][side][valence], childItem, NO_ITEM);
        half[side][valence][h * n + end] = forest.closeItem();
      }
    };
    const addAttachments = (h: number, c: number): void => {
      const side = c < h ? LEFT : RIGHT;
      const rule = this.join[symbols[h]][side][symbols[c]];
      const i = Math.min(h, c);
      const j = Math.max(h, c);
      const before = half[RIGHT][side === RIGHT ? 1 : 0];
      const after = half[LEFT][side === LEFT ? 1 : 0];
      for (let k = i; k < j; k++) {
        const edge = forest.addEdge(rule, before[i * n + k], after[j * n + k + 1]);
        arcs?.push({ edge, head: h + 1, dependent: c + 1 });
      }
      middle[h * n + c] = forest.closeItem();
    };

    forest.clear();
    for (const h of range(n))
      for (const side of SIDES) addDecisions(this.stop, h, side, h, NO_ITEM);
    for (let width = 1; width < n; width++) {
      for (let i = 0, j = width; j < n; i++, j++) {
        addAttachments(j, i);
        const leftward = this.child[symbols[j]][LEFT];
        for (let c = i; c < j; c++) {
          forest.addEdge(leftward[symbols[c]], completeLeft[c * n + i], middle[j * n + c]);
        }
        addDecisions(this.proceed, j, LEFT, i, forest.closeItem());

        addAttachments(i, j);
        const rightward = this.child[symbols[i]][RIGHT];
        for (let c = i + 1; c <= j; c++) {
          forest.addEdge(rightward[symbols[c]], middle[i * n + c], completeRight[c * n + j]);
        }
        addDecisions(this.proceed, i, RIGHT, j, forest.closeItem());
      }
    }
    symbols.forEach((symbol, h) => {
      const edge = forest.addEdge(
        this.root[symbol],
        completeLeft[h * n],
        completeRight[h * n + n - 1],
      );
      arcs?.push({ edge, head: 0, dependent: h + 1 });
    });
    forest.closeItem();
  }
}

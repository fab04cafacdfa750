export const NO_NODE = -1;

const HAS_VALUES = 0x10000;
const SYMBOL = 0xffff;
/** Room beyond one slot for each symbol, so that a search soon meets an empty one. */
const SLACK = 1.25;

/**
 * Words by their UTF-16 units. It is one hash table of edges, in which a node is the slot of the edge that leads to it.
 * So a step costs one probe and makes no garbage, however many words there are.
 */
export class Trie<Value> {
  readonly root: number;
  readonly isEmpty: boolean;
  /** Two numbers for each slot: the parent, and the symbol with a flag. */
  private readonly edges: Int32Array;
  private readonly mask: number;
  private readonly values = new Map<number, Value[]>();

  constructor(entries: readonly (readonly [word: string, value: Value])[]) {
    const symbols = entries.reduce((sum, [word]) => sum + word.length, 0);
    this.root = 2 ** Math.ceil(Math.log2(Math.max(1024, symbols * SLACK)));
    this.mask = this.root - 1;
    this.edges = new Int32Array(2 * (this.root + 1)).fill(NO_NODE, 0, 2 * this.root);
    this.isEmpty = symbols === 0;
    for (const [word, value] of entries) if (word !== '') this.add(word, value);
  }

  child(node: number, symbol: number): number {
    const slot = this.slotFor(node, symbol);
    return this.edges[2 * slot] === NO_NODE ? NO_NODE : slot;
  }

  /** Of the words that end at this node. */
  valuesAt(node: number): readonly Value[] | undefined {
    return (this.edges[2 * node + 1] ?? 0) & HAS_VALUES ? this.values.get(node) : undefined;
  }

  private add(word: string, value: Value): void {
    let node = this.root;
    for (let at = 0; at < word.length; at++) {
      const slot = this.slotFor(node, word.charCodeAt(at));
      if (this.edges[2 * slot] === NO_NODE) {
        this.edges[2 * slot] = node;
        this.edges[2 * slot + 1] = word.charCodeAt(at);
      }
      node = slot;
    }
    this.edges[2 * node + 1] = word.charCodeAt(word.length - 1) | HAS_VALUES;
    if (!this.values.get(node)?.push(value)) this.values.set(node, [value]);
  }

  /** Where this edge is, or else where it would go. */
  private slotFor(node: number, symbol: number): number {
    const { edges, mask } = this;
    let slot = (Math.imul(Math.imul(node, 0x9e3779b1) ^ symbol, 0x85ebca6b) >>> 8) & mask;
    for (; ; slot = (slot + 1) & mask) {
      const parent = edges[2 * slot];
      if (parent === NO_NODE || (parent === node && ((edges[2 * slot + 1] ?? 0) & SYMBOL) === symbol))
        return slot;
    }
  }
}

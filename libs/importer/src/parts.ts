import { idOf, type Keying, keyOf, type Name, type NameId } from '@dibs/names';

/** The `number`th of `count` importers that share the same sources. */
export interface Part {
  readonly number: number;
  readonly count: number;
}

/** Says where each name goes among the batches, and whose it is among the importers. */
export class Placement {
  constructor(
    private readonly keying: Keying,
    private readonly part: Part = { number: 1, count: 1 },
  ) {}

  get parts(): number {
    return this.part.count;
  }

  /** The registry's own key, by which the sources' rows collide. */
  keyOf(name: Name): string {
    return keyOf(this.keying, name);
  }

  /**
   * Undefined for another importer's name. All spellings of one name go to one importer, so it alone sees their collision.
   * The order is that of the ids, in which a shard inserts fastest, but it goes through their 16 ranges side by side.
   */
  placeOf(key: string): number | undefined {
    const id = idOf(this.keying.salt, key);
    if (!this.has(numberAt(id, 12))) return undefined;
    const [first, second] = [id.charCodeAt(0), id.charCodeAt(1)];
    return ((((first & 15) << 8) | second) * 16 + (first >> 4)) * 2 ** 24 + numberAt(id, 2);
  }

  has(number: number): boolean {
    return number % this.part.count === this.part.number - 1;
  }
}

function numberAt(id: NameId, at: number): number {
  return (id.charCodeAt(at) << 16) | (id.charCodeAt(at + 1) << 8) | id.charCodeAt(at + 2);
}

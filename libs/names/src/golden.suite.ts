import { createHash } from 'node:crypto';
import { idOf, slotOf } from './id';
import { parseName } from './key';

/** One digest of username, key, id and slot for the code points, alone and among marks that reorder and compose. */
export function digestOfAllKeys() {
  const digest = createHash('sha256');
  for (let point = 0; point <= 0x10ffff; point += point < 0x20000 ? 1 : 17) {
    const char = String.fromCodePoint(point);
    const name = parseName(`A${char}\u0323${char}\u0301`);
    const id = idOf('salt', name.key);
    digest.update(JSON.stringify([parseName(char), name, id, slotOf(id)]));
  }
  return digest.digest('hex');
}

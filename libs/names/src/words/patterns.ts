import { parseName } from '../key';
import { anchorOf, Screen } from './screen';

/** A pattern's literal parts, as keys. `*` stands for any run of characters, and is the only wildcard. */
export function partsOf(pattern: string): string[] {
  return parseName(pattern)
    .username.split('*')
    .map((part) => parseName(part).key);
}

/** Words and wildcards. Matching never backtracks, so no pattern can make a check slow. */
export class Patterns {
  private readonly words = new Set<string>();
  private readonly wildcards: string[][] = [];
  private readonly screen: Screen;

  constructor(patterns: Iterable<string>) {
    for (const pattern of patterns) {
      const parts = partsOf(pattern);
      if (parts.length > 1) this.wildcards.push(parts);
      else this.words.add(parts.join());
    }
    this.screen = new Screen(this.wildcards.map(anchorOf));
  }

  matches(key: string): boolean {
    if (this.words.has(key)) return true;
    return (
      this.wildcards.length > 0 &&
      this.screen.mightMatch(key) &&
      this.wildcards.some((parts) => fits(parts, key))
    );
  }
}

function fits(parts: readonly string[], key: string): boolean {
  const first = parts[0] ?? '';
  const last = parts[parts.length - 1] ?? '';
  if (!key.startsWith(first) || !key.endsWith(last)) return false;
  let from = first.length;
  for (let index = 1; index < parts.length - 1; index++) {
    const part = parts[index] ?? '';
    const at = key.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return from <= key.length - last.length;
}

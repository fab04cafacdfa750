// The strict key is a likeness, so nothing here may change: see key.ts.
import table from './tables/likeness.json' with { type: 'json' };

const READS_AS = new Map(Object.entries(table));

/**
 * What a key reads as: without separators and accents, with look-alike letters and digits folded, and with traditional
 * Han as simplified. `maple`, `M4PIE` and `rnàp_le` all read as `rnaple`.
 */
export function likenessOf(key: string): string {
  let likeness = '';
  for (const char of key) likeness += READS_AS.get(char) ?? char;
  return likeness;
}

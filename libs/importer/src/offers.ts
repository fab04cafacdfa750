import { parseName, tidied, variantsOf } from '@dibs/names';
import type { Job } from './job';
import type { Stage } from './stage';

/** Finds for each loser a name that is allowed, free, in no source, and offered to nobody else. */
export async function offerer(
  stage: Stage,
  { client }: Job,
): Promise<(losers: (string | undefined)[]) => Promise<(string | undefined)[]>> {
  const syntax = await client.policy();
  stage.run('CREATE TABLE IF NOT EXISTS offered (key PRIMARY KEY)');
  stage.run('DELETE FROM offered');
  // Another importer could offer a name of its own part, or have it among its rows.
  const isUnused = (name: string): boolean => {
    const key = stage.placement.keyOf(parseName(name));
    const offer =
      'INSERT OR IGNORE INTO offered SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM sorted WHERE key = ?1) RETURNING 1';
    return stage.placement.placeOf(key) !== undefined && stage.query(offer, key).length > 0;
  };

  const candidatesFor = (name: string): string[] => {
    const tidy = tidied(name, syntax);
    return [...(tidy === name ? [] : [tidy]), ...variantsOf(tidy, 30 * stage.placement.parts, syntax)];
  };

  return async (losers) => {
    const offers = losers.map((): string | undefined => undefined);
    // A name that the policy refuses may have no allowed variant, so the later rounds drop more of it.
    for (const stemOf of [
      String,
      String,
      (name: string) => name.replace(/[^\p{L}\p{M}\p{N}]/gu, ''),
      () => 'member',
      () => 'member',
    ]) {
      const tries = losers.flatMap((loser, at) => {
        const username = loser !== undefined && !offers[at] && candidatesFor(stemOf(loser)).find(isUnused);
        return username ? [{ at, username }] : [];
      });
      // A dry run answers during a migration too, when a check would not.
      const results =
        tries.length > 0
          ? await client.importAccounts(
              tries.map(({ username }) => ({ username, ownerId: 'nobody' })),
              true,
            )
          : [];
      for (const [index, { at, username }] of tries.entries())
        if (results[index]?.class === 'imported' && !results[index].displaced) offers[at] = username;
    }
    return offers;
  };
}

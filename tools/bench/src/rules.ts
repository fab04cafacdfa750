import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { WordRule } from '@dibs/contract';
import { CLI } from '@dibs/stack';
import { fakerDE, fakerEN, fakerZH_CN } from '@faker-js/faker';
import { execa } from 'execa';
import { batches } from './checks';
import { FOR_THE_FIELD } from './contest';
import type { Lab } from './lab';
import { alternate, timed } from './rounds';
import { FIELD_HEADERS, fieldChecks, freeNames, SCRIPTS } from './traffic';
import { wrk } from './wrk';

/** Mostly famous people, who are the hardest to tell from the names that are asked for. */
function listsOf(size: number): [WordRule['kind'], string[]][] {
  for (const faker of [fakerEN, fakerDE, fakerZH_CN]) faker.seed(2);
  const distinct = (share: number, make: () => string): string[] => {
    const made = new Set<string>();
    while (made.size < size * share) made.add(make().replace(/[^\p{L}*]/gu, ''));
    return [...made];
  };
  return [
    ['protected', distinct(0.6, () => fakerEN.person.firstName() + fakerEN.person.lastName())],
    ['reserved', distinct(0.2, () => fakerEN.word.adjective() + fakerEN.word.noun())],
    [
      'offensive',
      [
        ...distinct(0.1, () => fakerDE.word.adjective() + fakerDE.word.noun()),
        ...distinct(0.1, () => `*${fakerZH_CN.person.firstName()}${fakerZH_CN.person.lastName()}*`),
      ],
    ],
  ];
}

/** Two embedded registries, of which one has this many rules in lists. */
export async function rules(lab: Lab, size: number): Promise<object> {
  const [plain, ruled] = [await lab.embedded(FOR_THE_FIELD), await lab.embedded(FOR_THE_FIELD)];
  const importSeconds: Record<string, number> = {};
  for (const [kind, patterns] of listsOf(size)) {
    const file = join(lab.folder.path, `${kind}.txt`);
    writeFileSync(file, patterns.join('\n'));
    const env = { ...lab.stack.environment, DIBS_URL: ruled.url };
    [, importSeconds[kind]] = await timed(
      execa(process.execPath, [CLI, 'rule', 'import', kind, file], { env }),
    );
  }

  const ratios: Record<string, object> = {};
  for (const script of SCRIPTS) {
    const names = freeNames(lab, script);
    const loads = {
      field: (url: string) => wrk(lab, url, fieldChecks(names), { headers: FIELD_HEADERS }),
      batch: (url: string) => wrk(lab, url, batches(names), { connections: 16 }),
    };
    for (const [name, load] of Object.entries(loads).slice(0, lab.quick ? 1 : undefined)) {
      const rates = await alternate(lab.rounds, {
        plain: () => load(plain.url),
        ruled: () => load(ruled.url),
      });
      ratios[`${name} ${script}`] = rates.ratio('ruled', 'plain');
    }
  }
  return { rules: size, importSeconds, ratios };
}

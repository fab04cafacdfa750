// Writes the tables of libs/names. Tests pin those of the key and the likeness, which must come out the same.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '@dibs/stack';
import { keyTable } from './key-table';
import { likenessTable } from './likeness-table';
import { policyTable } from './policy-table';
import { readSources } from './sources';

const sources = await readSources();
const tables = { key: keyTable(sources), likeness: likenessTable(sources), policy: policyTable(sources) };
for (const [name, table] of Object.entries(tables)) {
  // Escaped, so that no editor or checkout can normalise them.
  const json = JSON.stringify(table, null, 1).replace(
    /[^\0-~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  writeFileSync(join(ROOT, `libs/names/src/tables/${name}.json`), `${json}\n`);
}

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '@dibs/testing';

export const csv = (rows: string[]) => ['User Name,user_id,created', ...rows].join('\n');

/** A folder for the enclosing tests. `file` writes one into it, and gives its path. */
export function useFiles() {
  const folder = temporaryFolder();
  afterAll(folder.remove);
  const file = (name: string, content = '') => {
    writeFileSync(join(folder.path, name), content);
    return join(folder.path, name);
  };
  return { folder, file };
}

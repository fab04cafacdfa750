import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { type Config, rawSetting, readConfig } from '@dibs/settings';

/** Keys from the environment; those that it lacks are made once, and kept in a file that a shell can source. */
export function keysOf(folder: string): Pick<Config<'keys'>, 'keys'> & { keyFile?: string } {
  const missing = (['DIBS_SERVICE_KEY', 'DIBS_ADMIN_KEY'] as const).filter((name) => !rawSetting(name));
  if (missing.length === 0) return readConfig(['keys']);

  const file = join(folder, 'keys.env');
  const kept = existsSync(file) ? parseEnv(readFileSync(file, 'utf8')) : {};
  for (const name of missing.filter((name) => !kept[name])) {
    kept[name] = randomBytes(24).toString('hex');
    writeFileSync(file, `export ${name}=${kept[name]}\n`, { flag: 'a', mode: 0o600, flush: true });
  }
  return {
    ...readConfig(['keys'], Object.fromEntries(missing.map((name) => [name, kept[name]]))),
    keyFile: file,
  };
}

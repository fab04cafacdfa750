import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Runtime } from '@dibs/runtime';
import { readConfig } from '@dibs/settings';
import { SqliteDatabase } from '@dibs/store';
import { keysOf } from './keys';
import { EMBEDDED_CONFIG, serveOn } from './registry';

export interface Started {
  readonly url: string;
  /** Undefined if both keys come from the environment. */
  readonly keyFile: string | undefined;
}

/** Serves the registry in a data folder, which is made if it is missing. */
export async function serve(runtime: Runtime, options: { data: string; port?: string }): Promise<Started> {
  const config = readConfig(EMBEDDED_CONFIG, { DIBS_PORT: options.port });
  mkdirSync(options.data, { recursive: true, mode: 0o700 });
  // This locks the folder, so only one process makes the keys.
  const db = new SqliteDatabase(join(options.data, 'dibs.sqlite'));
  const { keys, keyFile } = keysOf(options.data);
  if (keyFile) runtime.log.info({ file: keyFile }, 'the API keys are in this file');
  return { url: await serveOn(runtime, db, { ...config, keys }), keyFile };
}

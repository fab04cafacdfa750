import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Availability, CheckCounts, Limiter } from '@dibs/check';
import { LocalFilter } from '@dibs/filter';
import { ledgerOn, sweep, SWEEP_INTERVAL_MS, useCasesOn, type WriteListener } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import { listen, type Monitor } from '@dibs/server';
import { readConfig, unusedKeyNote } from '@dibs/settings';
import { openEmbedded } from '@dibs/store';
import { keysOf } from './keys';

const GROWTH_CHECK_MS = 10_000;
const FILL_WAIT_MS = 1000;

/** The whole registry in one process, on one SQLite file. Returns its URL. */
export async function serve(runtime: Runtime, options: { data: string; port?: string }): Promise<string> {
  const config = readConfig(
    ['listen', 'callers', 'syntax', 'periods', 'maxStalenessMs', 'sizing', 'nameKey'],
    {
      DIBS_PORT: options.port,
    },
  );
  const { callers, maxStalenessMs } = config;
  mkdirSync(options.data, { recursive: true, mode: 0o700 });
  const file = join(options.data, 'dibs.sqlite');
  const storage = await openEmbedded(runtime, file, config.nameKey);
  const unused = unusedKeyNote(config.nameKey, storage.keyVersion);
  if (unused) runtime.log.warn(unused);
  const keys = keysOf(options.data, runtime.log);
  const { salt, keyVersion, store } = storage;

  const filter = new LocalFilter(store, config.sizing);
  const filled = new Promise((resolve) =>
    runtime.every(GROWTH_CHECK_MS, 'growing the filter', (signal) => filter.grow(signal).then(resolve)),
  );
  // A large registry starts before its filter is full. Meanwhile the file answers for what the scan has not reached.
  await Promise.race([filled, sleep(FILL_WAIT_MS, undefined, { ref: false })]);

  const onWrite: WriteListener = ({ id }) => {
    filter.add(id);
    availability.forget(id);
  };
  const useCases = useCasesOn(storage, { ...config, onWrite });
  const ledger = ledgerOn(storage, onWrite);
  const { policy } = useCases.wordRules;
  const availability = new Availability({
    salt,
    keyVersion,
    policy,
    filter,
    store,
    maxStalenessMs,
    phase: ledger.phase,
  });
  runtime.every(SWEEP_INTERVAL_MS, 'sweeping', (signal) => sweep(ledger, signal));

  const counts = new CheckCounts();
  const status: Monitor['status'] = async () => ({
    mode: 'embedded',
    registryId: storage.catalog.registryId,
    shards: [{ number: 0, address: file }],
    nodes: [{ service: 'dibs', name: String(process.pid), checks: await counts.status() }],
  });
  const checks = { availability, policy, counts, callers, limiter: new Limiter(runtime, callers, salt) };
  return listen(runtime, { ...config, keys }, { checks, registry: { ...useCases, monitor: { status } } });
}

import { setTimeout as sleep } from 'node:timers/promises';
import { Availability, CheckCounts, Limiter } from '@dibs/check';
import { LocalFilter } from '@dibs/filter';
import { ledgerOn, sweep, SWEEP_INTERVAL_MS, useCasesOn, type WriteListener } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import { listen, monitorEmbedded } from '@dibs/server';
import { type Config, unusedKeyNote } from '@dibs/settings';
import { FORGET_INTERVAL_MS, openEmbedded, type SqliteDatabase } from '@dibs/store';

const GROWTH_CHECK_MS = 10_000;
const FILL_WAIT_MS = 1000;

export const EMBEDDED_CONFIG = [
  'listen',
  'callers',
  'syntax',
  'periods',
  'maxStalenessMs',
  'sizing',
  'nameKey',
] as const;

/** The whole registry in one process, on one SQLite database. Returns its URL. */
export async function serveOn(
  runtime: Runtime,
  db: SqliteDatabase,
  config: Config<(typeof EMBEDDED_CONFIG)[number] | 'keys'> & { drainMs?: number },
): Promise<string> {
  const { callers, maxStalenessMs } = config;
  const storage = await openEmbedded(runtime, db, config.nameKey);
  const unused = unusedKeyNote(config.nameKey, storage.keyVersion);
  if (unused) runtime.log.warn(unused);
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
  runtime.every(FORGET_INTERVAL_MS, 'deleting old events from the feed', () => storage.feed.forgetOld());

  const counts = new CheckCounts();
  const monitor = monitorEmbedded({ db, storage, counts, registry: useCases.registry });
  const checks = { availability, policy, counts, callers, limiter: new Limiter(runtime, callers, salt) };
  const isReady = (): Promise<true> => db.requireRoom().then(() => true);
  return listen(runtime, config, {
    checks,
    isReady,
    namedKeys: storage.keys,
    registry: { ...useCases, monitor },
  });
}

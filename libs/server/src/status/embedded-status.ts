import type { CheckCounts } from '@dibs/check';
import { keyKindOf } from '@dibs/names';
import type { Registry, Storage } from '@dibs/registry';
import type { SqliteDatabase } from '@dibs/store';
import { type Monitor, orError } from './monitor';

export function monitorEmbedded(parts: {
  db: SqliteDatabase;
  storage: Storage;
  counts: CheckCounts;
  registry: Registry;
}): Monitor {
  const { db, storage, counts, registry } = parts;
  const beganAt = performance.now();
  const pulse: Monitor['pulse'] = async () => {
    const node = {
      service: 'dibs',
      name: String(process.pid),
      upMs: Math.round(performance.now() - beganAt),
    };
    return {
      shards: [{ number: 0, address: db.label }],
      nodes: [{ ...node, checks: await counts.status(), registrations: { ...registry.registrations } }],
    };
  };
  return {
    pulse,
    facts: async () => ({
      mode: 'embedded',
      registryId: storage.registryId,
      nameKey: keyKindOf(storage.keyVersion) ?? '',
      disk: await orError(db.requireRoom().then(() => 'ok' as const)),
      ...(await pulse()),
    }),
  };
}

import { hash, randomBytes } from 'node:crypto';
import type { NamedKey, NewKey, StoredKey } from '@dibs/contract';
import { parseName } from '@dibs/names';
import { isoTime } from './record';
import type { Storage } from './storage';

export const KEYS_MAX = 1000;

export function hashOfKey(key: string): string {
  return hash('sha256', key);
}

/** Keys for people and services. A change returns once every node that still answers has it. */
export class NamedKeys {
  constructor(private readonly storage: Pick<Storage, 'keys' | 'untilFollowed'>) {}

  async list(): Promise<NamedKey[]> {
    return (await this.storage.keys.read()).map(({ name, role, createdAt }) => ({ name, role, createdAt }));
  }

  async add({
    name,
    role,
  }: Pick<NamedKey, 'name' | 'role'>): Promise<NewKey | 'key_exists' | 'too_many_keys'> {
    // The prefix lets a scanner of secrets know it.
    const key = `dibs_${randomBytes(24).toString('hex')}`;
    // The audit log could not tell two apart whose names look alike.
    const nameKey = parseName(name).key;
    const refusal = await this.storage.keys.change<'key_exists' | 'too_many_keys' | undefined>(
      (keys, nowUs) => {
        if (keys.some((other) => parseName(other.name).key === nameKey)) return ['key_exists'];
        if (keys.length >= KEYS_MAX) return ['too_many_keys'];
        return [undefined, [...keys, { name, role, createdAt: isoTime(nowUs), hash: hashOfKey(key) }]];
      },
    );
    if (refusal) return refusal;
    await this.storage.untilFollowed();
    return { name, role, key };
  }

  /** False if there was no such key. */
  async revoke(name: string): Promise<boolean> {
    const wasThere = await this.storage.keys.change((keys) => {
      const next = keys.filter((key) => key.name !== name);
      return next.length < keys.length ? [true, next] : [false];
    });
    if (wasThere) await this.storage.untilFollowed();
    return wasThere;
  }

  /** Adds an export's keys. One that this registry has by the same name stays, since it may be the one at work. */
  async restore(restored: readonly StoredKey[]): Promise<void> {
    await this.storage.keys.change((keys) => {
      const added = restored.filter(({ name }) => !keys.some((key) => key.name === name));
      return added.length > 0 ? [undefined, [...keys, ...added]] : [undefined];
    });
  }
}

import type { SupportActions } from '@dibs/client';
import type { HistoryEntry, NameRecord } from '@dibs/contract';
import { connect } from './connect';
import { type Format, print } from './output';
import { ruleText } from './word-rules';

/** Commander's options for all the support commands. Each takes those that it needs. */
interface Options extends Format {
  readonly actor?: string;
  readonly reason: string;
  readonly owner: string;
  readonly to: string;
  readonly from?: string;
  readonly hold?: boolean;
  readonly ttlSeconds?: number;
}

export function support(action: keyof SupportActions): (name: string, options: Options) => Promise<void> {
  return async (name, { owner, json, ...rest }) => {
    const record = await connect('admin').support(action, name, { ...rest, ownerId: owner });
    print({ json }, record, [`${record.username ?? name}: ${standing(record)}`]);
  };
}

export async function grant(name: string, { owner, json, ...rest }: Options): Promise<void> {
  const granted = await connect('admin').grant(name, { ...rest, ownerId: owner });
  print({ json }, granted, [
    `${owner} may register ${name} until ${granted.expiresAt}, with the grant ${granted.grant}`,
  ]);
}

export async function erase(
  ownerId: string,
  { reason, ...format }: Format & { reason?: string },
): Promise<void> {
  const erased = await connect('service').erase(ownerId, { reason });
  const names = `${erased} ${erased === 1 ? 'name' : 'names'}`;
  print(format, { erased }, [
    `erased ${erased > 0 ? names : 'any traces of the owner, who had no name left'}`,
  ]);
}

export async function history(name: string, format: Format): Promise<void> {
  const client = connect('admin');
  let page = await client.history(name);
  const entries = [...page.history];
  while (page.next) entries.push(...(page = await client.history(name, page.next)).history);
  print(format, { history: entries }, entries.length > 0 ? entries.map(historyLine) : ['no history']);
}

export async function explain(name: string, format: Format): Promise<void> {
  const found = await connect('admin').explain(name);
  const { username, key, nameId, slot, shard, layers, rule } = found;
  const facts = Object.entries({
    username,
    key,
    id: nameId,
    slot: `${slot}, on ${shard}`,
    ...layers,
    ...(rule && { rule: ruleText(rule) }),
  });
  print(format, found, [
    ...facts.map(([what, value]) => `${what.padEnd(9)}${value}`),
    ...found.history.map(historyLine),
  ]);
}

function historyLine(entry: HistoryEntry): string {
  const { at, action, actor, reason = '' } = entry;
  return `${at} ${action}: ${standing(entry)}${actor ? ` (${actor}: ${reason})` : ''}`;
}

function standing({ state, ownerId, heldUntil, renamedTo, locked }: NameRecord): string {
  return [
    state,
    ownerId && `owner ${ownerId}`,
    heldUntil && `until ${heldUntil}`,
    renamedTo && `now ${renamedTo}`,
    locked && 'locked',
  ]
    .filter(Boolean)
    .join(', ');
}

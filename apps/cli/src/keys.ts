import type { AuditEntry, NamedKey } from '@dibs/contract';
import { connect } from './connect';
import { type Format, print } from './output';

export async function addKey(name: string, options: Format & Pick<NamedKey, 'role'>): Promise<void> {
  const added = await connect('admin').addKey(name, options.role);
  print(options, added, [
    `${added.name} has the role ${added.role}. This is the key, which is not shown again:`,
    added.key,
  ]);
}

export async function listKeys(format: Format): Promise<void> {
  const keys = await connect('admin').keys();
  const lines = keys.map(({ name, role, createdAt }) => `${name}: ${role}, since ${createdAt}`);
  print(format, { keys }, lines.length > 0 ? lines : ['no named keys']);
}

export async function revokeKey(name: string, format: Format): Promise<void> {
  await connect('admin').revokeKey(name);
  print(format, { name }, [`revoked ${name}`]);
}

export async function audit({
  since,
  actor,
  limit,
  ...format
}: Format & { since?: string; actor?: string; limit: number }): Promise<void> {
  const client = connect('admin');
  let page = await client.audit({ since, actor });
  const entries = [...page.entries];
  while (page.next && entries.length < limit)
    entries.push(...(page = await client.audit({ since, actor, after: page.next })).entries);
  const isCut = entries.splice(limit).length > 0 || page.next !== undefined;
  const lines = entries.length > 0 ? entries.map(auditLine) : ['no entries'];
  print(format, { entries }, [...lines, ...(isCut ? ['there are more: raise --limit'] : [])]);
}

function auditLine({
  at,
  actor,
  key,
  action,
  outcome,
  username,
  to,
  ownerId,
  formerOwnerId,
  detail,
  reason,
}: AuditEntry): string {
  const facts = [
    username,
    to && `to ${to}`,
    ownerId && `owner ${ownerId}`,
    formerOwnerId && `from owner ${formerOwnerId}`,
    detail,
    reason && `reason: ${reason}`,
    outcome === 'unknown' && 'outcome unknown',
  ];
  return `${at} ${actor}${key && key !== actor ? ` (with ${key})` : ''}: ${[action, ...facts].filter(Boolean).join(', ')}`;
}

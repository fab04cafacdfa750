import { z } from 'zod';
import { calls, KEY_ROLES } from '../call';
import { fields, model, named, type Shape, text, time } from '../fields';

const role = named('Role', z.enum(KEY_ROLES, `must be one of ${KEY_ROLES.join(', ')}`));
/** The keys of the environment go by the names of their settings, so no other key may. */
export const keyName = text
  .regex(
    /^(?!DIBS_)[\p{L}\p{N}][\p{L}\p{M}\p{N}_.@+-]{0,63}$/u,
    'must be up to 64 letters, digits and _ . @ + -, and not begin with DIBS_',
  )
  .meta({ pattern: undefined, minLength: 1 });

const namedKey = model('NamedKey', { name: text, role, createdAt: time });
export type NamedKey = Shape<typeof namedKey>;

/** As the catalog and an export have it. The key itself is random and long, so a plain SHA-256 hides it. */
export const storedKey = model('StoredKey', { ...namedKey.shape, hash: text.regex(/^[0-9a-f]{64}$/) });
export type StoredKey = Shape<typeof storedKey>;

const newKey = model('NewKey', { name: text, role, key: text.describe('It is shown only this once.') });
export type NewKey = Shape<typeof newKey>;

const caller = model('Caller', {
  name: text,
  role,
  named: z.boolean().describe('False for a key of the environment.'),
});
/** Whose key a request has. */
export type Caller = Shape<typeof caller>;

export const KEY_CALLS = calls('register-api', 'admin', {
  'GET /v1/admin/me': { summary: "The name and role of the caller's key", role: 'viewer', answer: caller },
  'GET /v1/admin/keys': {
    summary: 'List the named keys',
    answer: model('NamedKeys', { keys: z.array(namedKey) }),
  },
  'POST /v1/admin/keys': {
    summary: 'Make a named key',
    body: fields({ name: keyName, role }),
    answer: newKey,
    statuses: [201],
    problems: ['key_exists', 'too_many_keys'],
  },
  'DELETE /v1/admin/keys/{name}': { summary: 'Revoke a named key', statuses: [204] },
});

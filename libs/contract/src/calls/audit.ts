// An export's lines have these entries too, so their names are a stored format.
import { z } from 'zod';
import { calls } from '../call';
import { cursorOf, label, model, nameId, nextPage, ownerId, type Shape, text, time } from '../fields';

export const auditEntry = model('AuditEntry', {
  id: label(64),
  at: time,
  actor: label(128),
  key: label(128)
    .optional()
    .describe('The name of the key that was used. A command that works on the shards uses none.'),
  action: label(32),
  outcome: z
    .enum(['done', 'unknown'])
    .describe('It is unknown while the action runs, and if it failed halfway.'),
  nameId: nameId.optional(),
  // An erase takes out all of these.
  ownerId: ownerId.optional(),
  formerOwnerId: ownerId.optional(),
  username: text.optional(),
  to: text.optional().describe('The new name.'),
  detail: text.optional(),
  reason: text.optional(),
});
export type AuditEntry = Shape<typeof auditEntry>;

const auditPage = model('AuditPage', {
  entries: z.array(auditEntry).describe('Newest first.'),
  next: nextPage,
});
export type AuditPage = Shape<typeof auditPage>;

export const AUDIT_CALLS = calls('register-api', 'viewer', {
  'GET /v1/admin/audit': {
    summary: 'What staff and operators have done',
    query: z.object({
      since: z
        .union([z.iso.datetime({ offset: true }), z.iso.date()], 'must be an ISO date, or a time with a zone')
        .optional(),
      actor: label(128).optional(),
      after: cursorOf(/^\d{1,16}\.[\w-]{1,64}$/).optional(),
    }),
    answer: auditPage,
  },
});

import { z } from 'zod';
import * as adoption from './adoption.controller';
import { rebuildBody } from './admin.controller';
import * as answers from './answers';
import { batchBody, checkQuery, explainQuery } from './check.routes';
import * as backup from './export.controller';
import * as reservations from './reservations.controller';
import * as rules from './rules.controller';
import * as support from './support.controller';
import * as usernames from './usernames.controller';

export interface Operation {
  readonly summary: string;
  /** The schemas that the route itself checks requests with. */
  readonly query?: z.ZodObject;
  readonly body?: z.ZodType;
  readonly answer?: z.ZodType;
  /** 200, unless given. Those from 400 are problems, beyond the ones that any call can meet. */
  readonly statuses?: readonly number[];
}

const { record } = answers;
const DESK = 'POST /v1/admin/usernames/{name}';

/** Every route under /v1. A test holds this list to the routes that are mounted. */
export function operations(reservationMaxUs: number): Record<string, Operation> {
  return {
    'GET /v1/check': {
      summary: 'Say whether a name is free',
      query: checkQuery,
      answer: answers.check,
      statuses: [200, 429],
    },
    'POST /v1/check': {
      summary: 'Check many names',
      body: batchBody,
      answer: answers.batch,
      statuses: [200, 429],
    },
    'GET /v1/policy': { summary: 'The rules of form', answer: answers.policy },
    'POST /v1/usernames': {
      summary: 'Register a name',
      body: usernames.registration,
      answer: record,
      statuses: [200, 201, 409, 422, 423],
    },
    'GET /v1/usernames/{name}': { summary: 'Look a name up', answer: record, statuses: [200, 410] },
    'POST /v1/usernames/{name}/rename': {
      summary: 'Rename',
      body: usernames.renaming,
      answer: record,
      statuses: [200, 409, 422, 423, 429],
    },
    'POST /v1/usernames/{name}/release': {
      summary: 'Release a name',
      body: usernames.releasing,
      answer: record,
      statuses: [200, 422, 423],
    },
    'GET /v1/owners/{ownerId}/usernames': {
      summary: "List an owner's names",
      query: usernames.page,
      answer: answers.owned,
    },
    'POST /v1/owners/{ownerId}/erase': {
      summary: 'Erase an owner',
      answer: answers.erased,
      statuses: [200, 422, 423],
    },
    'GET /v1/owners/usernames': {
      summary: "List an owner's names, with the id in the query",
      query: usernames.ownerPage,
      answer: answers.owned,
    },
    'POST /v1/owners/erase': {
      summary: 'Erase an owner, with the id in the body',
      body: usernames.owner,
      answer: answers.erased,
      statuses: [200, 422, 423],
    },
    'POST /v1/reservations': {
      summary: 'Reserve a name, or extend that',
      body: reservations.reserving(reservationMaxUs),
      answer: answers.reservation,
      statuses: [200, 201, 409, 422],
    },
    'POST /v1/reservations/confirm': {
      summary: 'Confirm a reservation',
      body: reservations.confirmation,
      answer: record,
      statuses: [200, 201, 409, 422],
    },
    'POST /v1/reservations/cancel': {
      summary: 'Cancel a reservation',
      body: reservations.reservation,
      statuses: [204, 422],
    },

    'GET /v1/admin/usernames/{name}/history': {
      summary: "A name's versions",
      query: support.page,
      answer: answers.history,
    },
    [`${DESK}/grant`]: {
      summary: 'Let one owner register a name',
      body: support.granting,
      answer: answers.grant,
      statuses: [200, 201, 409, 422],
    },
    [`${DESK}/assign`]: {
      summary: 'Register past the policy',
      body: support.assignment,
      answer: record,
      statuses: [200, 409, 422, 423],
    },
    [`${DESK}/rename`]: {
      summary: 'Rename past the policy',
      body: support.renaming,
      answer: record,
      statuses: [200, 409, 422, 423],
    },
    [`${DESK}/release`]: {
      summary: "Release anyone's name",
      body: support.releasing,
      answer: record,
      statuses: [200, 422, 423],
    },
    [`${DESK}/transfer`]: {
      summary: 'Move a name to another owner',
      body: support.transferring,
      answer: record,
      statuses: [200, 422],
    },
    [`${DESK}/lock`]: { summary: 'Lock a name', body: support.signed, answer: record, statuses: [200, 422] },
    [`${DESK}/unlock`]: {
      summary: 'Lift a lock',
      body: support.signed,
      answer: record,
      statuses: [200, 422],
    },
    'GET /v1/admin/explain': {
      summary: 'What each layer says of a name',
      query: explainQuery,
      answer: answers.explanation,
    },

    'GET /v1/admin/rules': { summary: 'List the rules', answer: answers.rules },
    'POST /v1/admin/rules': {
      summary: 'Add a rule',
      body: rules.addition,
      answer: answers.rule,
      statuses: [200, 201, 409],
    },
    'DELETE /v1/admin/rules/{kind}/{pattern}': { summary: 'Remove a rule', statuses: [204] },
    'POST /v1/admin/rules/preview': { summary: 'Try a rule', body: rules.preview, answer: answers.preview },

    'GET /v1/admin/status': { summary: 'How the registry is', answer: answers.status },
    'GET /v1/admin/snapshots': { summary: 'List the snapshots', answer: answers.snapshots },
    'POST /v1/admin/snapshots': {
      summary: 'Ask for a snapshot',
      body: rebuildBody.optional(),
      answer: answers.job,
      statuses: [202, 409],
    },
    'GET /v1/admin/snapshots/jobs/{id}': { summary: 'Follow a rebuild', answer: answers.job },

    'POST /v1/admin/import': {
      summary: 'Import a batch of accounts',
      body: adoption.importing,
      answer: answers.imported,
    },
    'GET /v1/admin/migration': { summary: 'The mode, and the last verifications', answer: answers.migration },
    'POST /v1/admin/migration/begin': { summary: 'Begin a migration', answer: answers.migration },
    'POST /v1/admin/migration/finish': {
      summary: 'Finish a migration',
      answer: answers.migration,
      statuses: [200, 409],
    },
    'POST /v1/admin/verifications': {
      summary: 'Begin a verification',
      body: adoption.beginning,
      answer: answers.verification,
      statuses: [201],
    },
    'POST /v1/admin/verifications/{id}/names': {
      summary: 'Compare, and maybe repair, some names',
      body: adoption.suspects,
      answer: answers.reconciled,
    },
    'POST /v1/admin/verifications/{id}/end': {
      summary: 'End a verification',
      body: adoption.ending,
      answer: answers.verification,
    },
    'GET /v1/admin/export': { summary: "An export's first line", answer: answers.exportHead },
    'GET /v1/admin/export/rows': {
      summary: 'A page of an export',
      query: backup.page,
      answer: answers.exportPage,
    },
    'POST /v1/admin/restore/begin': {
      summary: "Take an export's salt",
      body: backup.exportKey,
      answer: answers.restoreBegun,
      statuses: [200, 409],
    },
    'POST /v1/admin/restore/rows': {
      summary: "Load some of an export's rows",
      body: backup.rows,
      answer: answers.restored,
      statuses: [200, 409],
    },
    'POST /v1/admin/restore/finish': {
      summary: 'End a restore',
      body: backup.finishing,
      answer: answers.restored,
      statuses: [200, 409],
    },
    'POST /v1/admin/restore/abort': {
      summary: 'Delete a part of an unfinished restore. Repeat it until it is done',
      answer: answers.aborted,
    },
  };
}

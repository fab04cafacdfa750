import { z } from 'zod';
import { calls } from '../call';
import { fields, flag, model, named, type Shape, text, time } from '../fields';

const summary = model('SnapshotSummary', {
  version: z.int(),
  createdAt: time,
  full: z.boolean().describe('Made by a scan of the shards, not from the previous snapshot.'),
  count: z.int().describe('Of names. One that was written again lately may count twice.'),
  capacity: z.int(),
});
export type SnapshotSummary = Shape<typeof summary>;

export const snapshotInfo = z.union([summary, model('RefusedSnapshot', { version: z.int(), refused: text })]);
export type SnapshotInfo = Shape<typeof snapshotInfo>;

const job = z.object({ id: text, full: z.boolean(), progress: z.number() });
export const rebuildJob = z.union([
  named('WaitingRebuild', job.extend({ state: z.literal('waiting') })),
  named('RunningRebuild', job.extend({ state: z.literal('running') })),
  named('DoneRebuild', job.extend({ state: z.literal('done'), snapshot: summary })),
  named('FailedRebuild', job.extend({ state: z.literal('failed'), error: text })),
]);
export type RebuildJob = Shape<typeof rebuildJob>;

export const SNAPSHOT_CALLS = calls('register-api', 'admin', {
  'GET /v1/admin/snapshots': {
    summary: 'List the snapshots',
    role: 'viewer',
    answer: model('Snapshots', { snapshots: z.array(snapshotInfo) }),
  },
  'POST /v1/admin/snapshots': {
    summary: 'Ask for a snapshot',
    body: fields({ full: flag.default(false) }).optional(),
    answer: rebuildJob,
    statuses: [202],
    problems: ['embedded'],
  },
  'GET /v1/admin/snapshots/jobs/{id}': { summary: 'Follow a rebuild', role: 'viewer', answer: rebuildJob },
});

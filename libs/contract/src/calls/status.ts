import { z } from 'zod';
import { calls } from '../call';
import { model, named, nameId, type Shape, text, time } from '../fields';
import { LAYERS } from './checks';
import { migrationStatus } from './migration';
import { rebuildJob, snapshotInfo } from './snapshots';

/** Stands for a part that did not answer. */
const failed = model('Failed', { error: text });
export type Failed = Shape<typeof failed>;

const shard = z.object({ number: z.int(), address: text });
const shardStatus = z.object({
  heartbeatAgeMs: z.int().optional(),
  readerLagMs: z
    .record(text, z.int().nullable())
    .optional()
    .describe(
      'How far the saved positions for events, the feed and marks are behind the shard. Null before their first heartbeat.',
    ),
});
export type ShardStatus = Shape<typeof shardStatus>;

const queueStatus = model('QueueStatus', {
  name: text,
  waiting: z.int(),
  delayed: z.int(),
  active: z.int(),
  failed: z.int(),
});
export type QueueStatus = Shape<typeof queueStatus>;

const logStatus = z.object({
  shard: z.int(),
  lagMs: z.int().nullable().describe('Null until a heartbeat has shown that the log is complete.'),
  hole: text.optional(),
});
const filterStatus = model('FilterStatus', {
  snapshot: z.int(),
  logs: z.array(named('LogStatus', logStatus)),
});
export type FilterStatus = Shape<typeof filterStatus>;

const checksStatus = model('ChecksStatus', {
  byLayer: z.record(z.enum(LAYERS), z.int()),
  latency: z
    .array(model('LatencyBucket', { upToMs: z.number().nullable(), count: z.int() }))
    .describe('Of single checks. Each bucket includes those before it, and the last has no bound.'),
  totalMs: z.number(),
  failed: z.int().optional().describe('Names that got no answer.'),
});
export type ChecksStatus = Shape<typeof checksStatus>;

const contested = model('Contested', {
  nameId,
  rivals: z.int().describe('Registrations that came after the first, in the last 5 to 10 minutes.'),
  username: text.nullable().optional(),
});
export type Contested = Shape<typeof contested>;

const nodeStatus = model('NodeStatus', {
  service: text,
  name: text,
  upMs: z.int().optional(),
  refusedSnapshot: z.int().optional().describe('The newest, if this node found it bad.'),
  registrations: z.object({ all: z.int(), duplicates: z.int() }).optional(),
  settings: z.record(text, text).optional().describe('Those that every service must have alike.'),
  filter: filterStatus.optional(),
  checks: checksStatus.optional(),
  contested: z.array(contested).optional(),
});
export type NodeStatus = Shape<typeof nodeStatus>;

const lostNode = model('LostNode', { service: text, name: text, silentMs: z.int() });
/** It stopped reporting without having been told to stop, and no other has started in its place. */
export type LostNode = Shape<typeof lostNode>;

const healthProblem = model('HealthProblem', {
  code: text,
  severity: z.enum(['critical', 'warning', 'notice']),
  message: text.describe('In the language of the request.'),
});
export type HealthProblem = Shape<typeof healthProblem>;

const sample = model('Sample', {
  at: time,
  byLayer: z.record(z.enum(LAYERS), z.number()).describe('Names a second, like the next three.'),
  failed: z.number(),
  registrations: z.number(),
  duplicates: z.number(),
  p50Ms: z.number().nullable().describe("Its bucket's upper bound. Null if there was no single check."),
  p99Ms: z.number().nullable(),
  filterLagMs: z.int().nullable().describe('The worst. Null if none is known.'),
  eventLagMs: z.int().nullable(),
});
/** A few seconds of the whole registry. */
export type Sample = Shape<typeof sample>;

const reshardStatus = model('ReshardStatus', {
  direction: z.enum(['forward', 'rollback']),
  movedSlots: z.int().describe('Those that are not where they were before it began.'),
  remainingSlots: z.int(),
  slotsByShard: z.record(text, z.int()),
});
export type ReshardStatus = Shape<typeof reshardStatus>;

const status = model('Status', {
  mode: z.enum(['embedded', 'cluster']),
  registryId: text,
  nameKey: text,
  problems: z.array(healthProblem).describe('The gravest first. Empty when all is well.'),
  cache: z.union([z.literal('ok'), failed]).optional(),
  disk: z.union([z.literal('ok'), failed]).optional(),
  stuckRenames: z.union([z.int(), failed]).optional(),
  rebuilds: z
    .union([z.array(rebuildJob), failed])
    .optional()
    .describe('Those that wait or run, or else the last.'),
  lostNodes: z.array(lostNode).optional(),
  shards: z.array(
    z.union([
      named('FailedShard', shard.extend(failed.shape)),
      named('ShardStatus', shard.extend(shardStatus.shape)),
    ]),
  ),
  contested: z.array(contested).optional(),
  disagreements: z.array(text).optional().describe('Settings that differ between the services, in words.'),
  migration: z.union([migrationStatus, failed]),
  reshard: z.union([reshardStatus, failed]).optional(),
  snapshot: z.union([...snapshotInfo.options, failed, z.null()]).optional(),
  queues: z.union([z.array(queueStatus), failed]).optional(),
  nodes: z.union([z.array(nodeStatus), failed]).optional(),
});
export type Status = Shape<typeof status>;

export const STATUS_CALLS = calls('register-api', 'viewer', {
  'GET /v1/admin/status/samples': {
    summary: 'The last ten minutes, oldest first',
    answer: model('Samples', { samples: z.array(sample) }),
  },
  'GET /v1/admin/status': { summary: 'How the registry is', answer: status },
});

import { z } from 'zod';
import { calls } from '../call';
import { model, named, nameId, type Shape, text } from '../fields';
import { LAYERS } from './checks';
import { migrationStatus } from './migration';
import { snapshotInfo } from './snapshots';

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
});
export type ChecksStatus = Shape<typeof checksStatus>;

const contested = model('Contested', {
  nameId,
  rivals: z.int().describe('Registrations that came after the first, in the last few minutes.'),
  username: text.nullable().optional(),
});
export type Contested = Shape<typeof contested>;

const nodeStatus = model('NodeStatus', {
  service: text,
  name: text,
  settings: z.record(text, text).optional().describe('Those that every service must have alike.'),
  filter: filterStatus.optional(),
  checks: checksStatus.optional(),
  contested: z.array(contested).optional(),
});
export type NodeStatus = Shape<typeof nodeStatus>;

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

export const STATUS_CALLS = calls('register-api', 'admin', {
  'GET /v1/admin/status': { summary: 'How the registry is', answer: status },
});

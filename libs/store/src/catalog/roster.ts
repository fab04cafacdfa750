import type { SharedDocument } from '@dibs/registry';
import { SetupError } from '@dibs/runtime';
import { z } from 'zod';
import type { Database } from '../drivers/database';
import type { Documents } from './documents';

/** How far a reader has come in one shard's log. */
export const position = z.object({
  /** The next offset to read. */
  offset: z.int().min(0),
  /** The highest heartbeat before it, and that heartbeat's time on the shard. */
  beat: z.int().min(0),
  beatAtUs: z.int().min(0),
});
export type Position = Readonly<z.infer<typeof position>>;

/** What keeps a registry apart from others on its Kafka and its jobs Redis. */
const topicNames = z.object({ namespace: z.string(), eventTopicPrefix: z.string() });
export type TopicNames = Readonly<z.infer<typeof topicNames>>;

const roster = z
  .object({
    /** They are numbered on from the shards that the registry was made with. One is in use once its log has a `start`. */
    added: z.array(z.object({ url: z.string(), start: position.optional() })),
    /** Drained, and no longer asked for anything. */
    retired: z.array(z.int()),
    /** Where the shards' changes go, once `dibs init` has said so. */
    topics: topicNames.optional(),
  })
  .default({ added: [], retired: [] });
export type Roster = z.infer<typeof roster>;

export function rosterOf(documents: Documents): SharedDocument<Roster> {
  return documents.open('shards', roster);
}

/** The newest on those that answer. It needs no catalog, so it can come first. */
export async function rosterAmong(databases: readonly Database[]): Promise<Roster> {
  const answers = await Promise.allSettled(
    databases.map((db) =>
      db.query<{ registry_id: string; version: number; body: string }>(
        "SELECT registry_id, version, body FROM documents WHERE name = 'shards'",
      ),
    ),
  );
  const copies = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
  // A retired shard's address may have gone to another registry.
  const [newest] = copies
    .filter(({ registry_id }) => registry_id === copies[0]?.registry_id)
    .sort((a, b) => b.version - a.version);
  return roster.parse(JSON.parse(newest?.body ?? 'null') ?? undefined);
}

/** With other names, a process would read another registry's logs, take its jobs, or write to its consumers. */
export function requireOwnTopics({ topics }: Roster, given: Partial<TopicNames>): void {
  const variables = [
    ['namespace', 'DIBS_NAMESPACE'],
    ['eventTopicPrefix', 'DIBS_EVENT_TOPIC_PREFIX'],
  ] as const;
  for (const [field, variable] of variables) {
    if (topics && given[field] !== undefined && given[field] !== topics[field])
      throw new SetupError(
        `${variable}: is "${given[field]}", but "dibs init" gave the registry on these shards "${topics[field]}"`,
      );
  }
}

/** The catalog keeps no password that the first shard's URL already gives. */
export function storedUrl(url: string, firstUrl: string): string {
  const [own, first] = [new URL(url), new URL(firstUrl)];
  if (own.username === first.username && own.password === first.password) own.username = own.password = '';
  return own.href;
}

export function fullUrl(stored: string, firstUrl: string): string {
  const [own, { username, password }] = [new URL(stored), new URL(firstUrl)];
  return own.username ? stored : Object.assign(own, { username, password }).href;
}

/** How much of a shard one pool may use. What does not fit fails at once. */
export interface Budget {
  readonly connections: number;
  readonly queued: number;
  /** From asking for a connection to the answer. */
  readonly timeoutMs: number;
  /** Once this share of the server's `max_connections` is in use, the pool makes do with the connections that it has, or with one. */
  readonly serverShare?: number;
}

/** Checks stop growing first and writes last, so that heartbeats, Debezium and operators always find a connection. */
export const BUDGETS = {
  checks: { connections: 8, queued: 64, timeoutMs: 1500, serverShare: 0.6 },
  background: { connections: 4, queued: 64, timeoutMs: 30_000, serverShare: 0.7 },
  builds: { connections: 2, queued: 64, timeoutMs: 30_000, serverShare: 0.7 },
  /** A shard that is drained serves a pair for each of the others. A frozen slot must not wait for their pages. */
  reshard: { connections: 32, queued: 1024, timeoutMs: 30_000, serverShare: 0.7 },
  writes: { connections: 32, queued: 1024, timeoutMs: 4000, serverShare: 0.9 },
  heartbeats: { connections: 1, queued: 4, timeoutMs: 2000 },
  catalog: { connections: 2, queued: 64, timeoutMs: 2000, serverShare: 0.6 },
} satisfies Record<string, Budget>;

/** A check node's threads share its connections out, down to two each. */
export function checkBudgetFor(threads: number): Budget {
  return { ...BUDGETS.checks, connections: Math.max(2, Math.floor(BUDGETS.checks.connections / threads)) };
}

/** The most that a process opens to one shard. Each thread follows the catalog, and one reads the heartbeat. */
export function connectionsOf({ connections }: Budget, threads = 1): number {
  return threads * (connections + BUDGETS.catalog.connections) + BUDGETS.heartbeats.connections;
}

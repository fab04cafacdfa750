import type { Server } from 'node:http';
import { Server as NetServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const DRAIN_MS = 1000;

/**
 * Stops listening without failing a request. Closing a kept-alive connection would race the client's next request, so
 * for a moment each is answered, and told that it was the last.
 */
export async function drain(server: Server): Promise<void> {
  server.prependListener('request', (_, response) => response.setHeader('connection', 'close'));
  const open = await new Promise<number>((resolve) => server.getConnections((_, count) => resolve(count)));
  if (open === 0) return;
  // http.Server's own close() would also close the idle connections.
  NetServer.prototype.close.call(server);
  await sleep(DRAIN_MS);
}

import type { Server } from 'node:http';
import { Server as NetServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const DRAIN_MS = 1000;
const IDLE_CHECK_MS = 50;

/**
 * Stops listening without failing a request. Closing a kept-alive connection would race the client's next request, so
 * for a moment each is answered, and told that it was the last.
 */
export async function drain(server: Server, close: () => Promise<void>, drainMs = DRAIN_MS): Promise<void> {
  server.prependListener('request', (_, response) => response.setHeader('connection', 'close'));
  const open = await new Promise<number>((resolve) => server.getConnections((_, count) => resolve(count)));
  if (open > 0) {
    // http.Server's own close() would also close the idle connections.
    NetServer.prototype.close.call(server);
    await sleep(drainMs);
  }
  // A slow request began before that, so its connection would be kept alive after its answer.
  const timer = setInterval(() => server.closeIdleConnections(), IDLE_CHECK_MS);
  await close().finally(() => clearInterval(timer));
}

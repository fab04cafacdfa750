import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import pWaitFor from 'p-wait-for';
import type { Lab } from './lab';
import { FIELD_HEADERS } from './traffic';
import { CONNECTIONS } from './wrk';

/**
 * Sends each of the field's requests when it is due, whether or not earlier ones were answered, and returns the latencies from that
 * moment. wrk cannot: it waits for each answer, and so hides a stall.
 */
export async function atFixedRate(
  lab: Lab,
  url: string,
  paths: readonly string[],
  perSecond: number,
): Promise<number[]> {
  const { hostname, port } = new URL(url);
  const headers = ['Host: bench', ...FIELD_HEADERS, '', ''].join('\r\n');
  const latencies: number[] = [];
  const lanes = await Promise.all(
    Array.from({ length: CONNECTIONS }, async () => {
      const socket = connect({ host: hostname, port: Number(port), noDelay: true }).setEncoding('latin1');
      lab.runtime.onStop(() => socket.destroy());
      await once(socket, 'connect');
      const due: number[] = [];
      socket.on('data', (text: string) => {
        for (const [, status] of text.matchAll(/HTTP\/1\.1 (\d+)/g)) {
          const waitedMs = performance.now() - (due.shift() ?? NaN);
          latencies.push(status === '200' ? waitedMs : Infinity);
        }
      });
      return { socket, due };
    }),
  );

  const began = performance.now();
  for (const [index, path] of paths.entries()) {
    const dueAt = began + (index * 1000) / perSecond;
    while (performance.now() < dueAt) await sleep(1);
    const lane = lanes[index % CONNECTIONS];
    lane?.due.push(dueAt);
    lane?.socket.write(`GET ${path} HTTP/1.1\r\n${headers}`);
  }
  await pWaitFor(() => latencies.length === paths.length, { timeout: 60_000 });
  return latencies;
}

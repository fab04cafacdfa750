import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import type { Launch } from './daemon';
import { CERTIFICATE, HOST, ROOT } from './layout';

export interface Part {
  readonly name: string;
  readonly port: number;
  /** Gets its folder ready, and says what to run. */
  prepare(folder: string): Launch | Promise<Launch>;
  /** Rejects until it is ready. */
  probe(): Promise<unknown>;
}

export const deployed = (path: string): string => join(ROOT, 'deploy', path);

export async function accepts(port: number): Promise<void> {
  const socket = connect(port, HOST);
  await once(socket, 'connect');
  socket.destroy();
}

export async function answers(
  port: number,
  path: string,
  {
    status = 200,
    tls,
    headers,
  }: { status?: number; tls?: string | undefined; headers?: Record<string, string> } = {},
): Promise<void> {
  const dispatcher = new Agent({ connect: { ca: tls && readFileSync(join(tls, CERTIFICATE)) } });
  const url = `${tls ? 'https' : 'http'}://${HOST}:${port}${path}`;
  try {
    const { statusCode, body } = await request(url, {
      dispatcher,
      headers,
      signal: AbortSignal.timeout(5000),
    });
    await body.dump();
    if (statusCode !== status) throw new Error(`${path} answered ${statusCode}`);
  } finally {
    await dispatcher.destroy();
  }
}

import { unescape } from 'node:querystring';
import { SetupError } from '@dibs/runtime';

export const CONNECTOR_CLASS = 'io.debezium.connector.mysql.MySqlConnector';
const CALL_TIMEOUT_MS = 30_000;

interface TaskStatus {
  readonly state: string;
  readonly trace?: string;
}

export interface ConnectorStatus {
  readonly connector: TaskStatus;
  readonly tasks: readonly TaskStatus[];
}

export function failedPartOf({ connector, tasks }: ConnectorStatus): TaskStatus | undefined {
  return [connector, ...tasks].find(({ state }) => state === 'FAILED');
}

export function connectorName(namespace: string, shard: number): string {
  return `${namespace}-shard-${shard}`;
}

/** `path` begins with the connector's name. */
export function callConnect(connectUrl: string, path: string, init?: RequestInit): Promise<Response> {
  return call(connectUrl, `/connectors/${path}`, init);
}

/** Throws unless the answer is a success. */
export async function bodyOf<Body>(response: Response): Promise<Body> {
  if (response.ok) return (await response.json()) as Body;
  throw new Error(`Kafka Connect answered ${response.status} ${(await response.text()).slice(0, 1000)}`);
}

export async function requireDebezium(connectUrl: string): Promise<void> {
  const plugins = await bodyOf<{ class: string }[]>(await call(connectUrl, '/connector-plugins'));
  if (!plugins.some((plugin) => plugin.class === CONNECTOR_CLASS))
    throw new Error("Kafka Connect lacks Debezium's MySQL connector: put it on the worker's plugin.path");
}

/** A user and password in the URL are sent as Basic authentication, since fetch refuses them there. */
async function call(connectUrl: string, path: string, init?: RequestInit): Promise<Response> {
  const { origin, pathname, username, password } = new URL(connectUrl);
  const credentials = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  const response = await fetch(origin + pathname.replace(/\/$/, '') + path, {
    ...init,
    headers: {
      'content-type': 'application/json',
      ...((username || password) && { authorization: `Basic ${credentials}` }),
    },
    signal: AbortSignal.timeout(CALL_TIMEOUT_MS),
  }).catch((error: unknown) => {
    // Its own message is only "fetch failed".
    throw (error as Error).cause ?? error;
  });
  if (response.status === 401 || response.status === 403)
    throw new SetupError(
      `DIBS_CONNECT_URL: Kafka Connect refused its user and password, with ${response.status}`,
    );
  return response;
}

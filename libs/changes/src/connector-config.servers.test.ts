import { readConfig } from '@dibs/settings';
import { CONNECTOR_CLASS } from './connect-api';
import { connectorConfig } from './connector-config';

/** Connect signs in to the shard, and says what it finds wrong. */
async function faultsWith(ssl: string) {
  const { kafka, shardUrls, connectUrl } = readConfig(['kafka', 'shardUrls', 'connectUrl']);
  const url = Object.assign(new URL(shardUrls[0]!), { search: `ssl=${ssl}` });
  const response = await fetch(`${connectUrl}/connector-plugins/${CONNECTOR_CLASS}/config/validate`, {
    method: 'PUT',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({
      name: 'trial',
      ...connectorConfig('trial', { ...kafka, registryId: 'ours' }, 0, url),
    }),
  });
  return ((await response.json()) as any).configs.flatMap(({ value }: any) => value?.errors ?? []);
}

test("Connect refuses a shard's self-signed certificate, unless the URL allows it", async () => {
  expect(await faultsWith('{}')).toEqual([expect.stringContaining('Failed to establish connection')]);
  expect(await faultsWith('{"rejectUnauthorized":false}')).toEqual([]);
});

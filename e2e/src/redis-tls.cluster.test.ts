import { join } from 'node:path';
import { createLog, Runtime } from '@dibs/runtime';
import { CERTIFICATE, makeCertificate } from '@dibs/stack';
import { eventually, redisCluster, service, temporaryFolder } from '@dibs/testing';
import { api } from './api';
import { gateway, registerNew } from './cluster';

const runtime = new Runtime(createLog('test', 'silent'));
afterAll(() => runtime.stop());

test('a Redis Cluster with TLS is a cache, though its certificate has no address', async () => {
  const tls = temporaryFolder();
  runtime.onStop(tls.remove);
  await makeCertificate(tls.path, 'DNS:localhost');
  const [url] = await redisCluster(runtime, tls.path);
  const node = await service(['serve', 'check-api'], {
    DIBS_REDIS_URL: url,
    NODE_EXTRA_CA_CERTS: join(tls.path, CERTIFICATE),
  });
  runtime.onStop(() => node.stop());
  const { check, admin } = api(() => ({ ...gateway(), url: node.url }));

  // Enough to fall on every server.
  for (const { username } of await registerNew(12)) {
    await eventually(async () => {
      await check(username);
      expect((await admin('GET', `/explain?username=${username}`)).body.layers.redis).toBe('occupied');
    }, 20_000);
  }
});

import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deleteConnector } from '@dibs/changes';
import { dibs, service, setting, temporaryFolder, unusedShardUrls } from '@dibs/testing';
import { api, cliEnvironment } from './api';

const KEYS = { serviceKey: 'service-key', adminKey: 'admin-key' };

function siteAt(url: string, more: Record<string, string>, stop: () => Promise<unknown>) {
  const target = { url, ...KEYS };
  const environment: Record<string, string> = { ...more, ...cliEnvironment(target) };
  const cli = (...args: string[]) => dibs(args, environment);
  async function json(...args: string[]) {
    const { stdout, stderr } = await cli(...args, '--json');
    if (!stdout) throw new Error(stderr);
    return JSON.parse(stdout);
  }
  return { ...api(() => target), url, environment, cli, json, stop };
}

/** A registry of a test's own. */
export type Site = ReturnType<typeof siteAt> & { checks: ReturnType<typeof api> };

export async function embedded(env: Record<string, string> = {}, database?: Buffer) {
  const data = temporaryFolder();
  if (database) writeFileSync(join(data.path, 'dibs.sqlite'), database);
  const running = await service(['start', '--data', data.path], {
    ...cliEnvironment({ url: '', ...KEYS }),
    ...env,
  });
  const site = siteAt(running.url, {}, () => running.stop().then(data.remove));
  return { ...site, checks: site, output: running.output, folder: data.path };
}

/** One more cluster on the stack's servers. It has no gateway, so `checks` is where to check. */
export async function secondCluster(more: Record<string, string> = {}) {
  const env = {
    DIBS_SHARD_URLS: unusedShardUrls().join(),
    DIBS_NAMESPACE: `n${randomUUID().slice(0, 8)}`,
    ...cliEnvironment({ url: '', ...KEYS }),
    ...more,
  };
  expect(await dibs(['init'], env)).toMatchObject({ exitCode: 0 });
  const serve = (name: string) => service(['serve', name], env);
  const services = await Promise.all(
    ['register-api', 'check-api', 'bloom-builder', 'sync-worker'].map(serve),
  );
  async function stop() {
    await Promise.all(services.map((one) => one.stop('SIGKILL')));
    for (const shard of [0, 1, 2])
      await deleteConnector(setting('DIBS_CONNECT_URL'), env.DIBS_NAMESPACE, shard);
  }
  async function withoutSyncWorker(work: () => Promise<void>) {
    await services[3]!.stop();
    await work().finally(async () => (services[3] = await serve('sync-worker')));
  }
  const checks = api(() => ({ url: services[1]!.url, ...KEYS }));
  return { ...siteAt(services[0]!.url, env, stop), checks, withoutSyncWorker };
}

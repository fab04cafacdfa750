import { describeCall, ROUTES } from '@dibs/contract';
import { setting } from '@dibs/testing';
import { api } from './api';
import { apiContract } from './api.suite';
import { call, gateway } from './cluster';
import { lifeCycleContract } from './life-cycle.suite';
import { namesContract } from './names.suite';
import { ownersContract } from './owners.suite';
import { staffContract } from './staff.suite';

apiContract(gateway);
namesContract(gateway);
ownersContract(gateway);
staffContract(gateway);
lifeCycleContract(gateway);

test('of the probes, the gateway passes on only /readyz', async () => {
  const statuses = await Promise.all(
    ['/readyz', '/healthz', '/metrics'].map(async (path) => (await call('GET', path)).status),
  );
  expect(statuses).toEqual([200, 404, 404]);
});

test.each(ROUTES)('%s is served by its own service alone, and the gateway finds it', async (route) => {
  const { method, path, role, service } = describeCall(route);
  const statusAt = async (variable: string) => {
    const { call } = api(() => ({ ...gateway(), url: setting(variable) }));
    return (await call(method, path.replace(/\{\w+\}/g, 'x'), { key: null })).status;
  };
  const [own, other] = service === 'check-api' ? ['CHECK', 'REGISTER'] : ['REGISTER', 'CHECK'];
  const status = await statusAt(`DIBS_${own}_URL`);
  expect(role === 'anyone' ? [200, 400] : [401]).toContain(status);
  expect([await statusAt('DIBS_URL'), await statusAt(`DIBS_${other}_URL`)]).toEqual([status, 404]);
  if (role === 'admin') expect((await call(method, path.replace(/\{\w+\}/g, 'x'))).status).toBe(403);
});

import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { dibs, eventually, service, setting } from '@dibs/testing';

const PASSWORD = 'pa/ss-w0rd';
let admitted = 0;

/** The real Kafka Connect, behind Basic authentication. */
const guard = createServer((incoming, response) => {
  const { method, url, headers } = incoming;
  if (headers.authorization !== `Basic ${btoa(`ops:${PASSWORD}`)}`) return void response.writeHead(401).end();
  admitted++;
  incoming.pipe(
    request(setting('DIBS_CONNECT_URL') + url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    ),
  );
});
const signedIn = (password: string) => ({
  DIBS_CONNECT_URL: `http://ops:${encodeURIComponent(password)}@127.0.0.1:${(guard.address() as any).port}`,
});
beforeAll(() => once(guard.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => void guard.close().closeAllConnections());

test("init and sync-worker sign in to Kafka Connect with its URL's user and password", async () => {
  expect(await dibs(['init'], signedIn(PASSWORD))).toMatchObject({ exitCode: 0 });
  admitted = 0;
  const worker = await service(['serve', 'sync-worker'], signedIn(PASSWORD));
  await eventually(() => expect(admitted).toBeGreaterThan(1)).finally(() => worker.stop());
  expect(worker.output()).not.toMatch(/w0rd|keeping the connector/);
});

test('a wrong password is named as the cause, and is not shown', async () => {
  const { stdout, stderr } = await dibs(['init'], signedIn('wr0ng-word'));
  const worker = await service(['serve', 'sync-worker'], signedIn('wr0ng-word'));
  await eventually(() => expect(worker.output()).toContain('Kafka Connect refused')).finally(() =>
    worker.stop(),
  );
  expect(stderr).toContain('DIBS_CONNECT_URL: Kafka Connect refused its user and password');
  expect(stdout + stderr + worker.output()).not.toContain('wr0ng');
});

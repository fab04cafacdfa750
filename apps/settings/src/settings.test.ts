import { readFileSync } from 'node:fs';
import { createLog, messageOf } from '@dibs/runtime';
import { readConfig } from './config';
import { readSetting, type SettingName, SETTINGS } from './variables';

test.each([
  ['DIBS_PORT', '70000'],
  ['DIBS_PORT', 'http'],
  ['DIBS_MAX_STALENESS_MS', '5s'],
  ['DIBS_SHARD_URLS', 'mysql://u:secret@host/dibs,postgres://u:secret@host/dibs'],
  ['DIBS_SHARD_URLS', 'mysql://u:secret@host'],
  ['DIBS_SHARD_URLS', 'mysql://u:1/secret?@host/dibs'],
  ['DIBS_URL', 'http://u:secret@host'],
  ['DIBS_REDIS_URL', 'localhost:6379'],
  ['DIBS_KAFKA_BROKERS', 'kafka'],
  ['DIBS_ADMIN_KEY', 'my secret'],
  ['DIBS_S3_CREDENTIALS', 'secret'],
] as const)('%s=%s is refused by name, without its value', (name, value) => {
  const read = () => readSetting(name, { [name]: value });
  expect(read).toThrow(new RegExp(`^${name}: must`));
  expect(read).not.toThrow(/secret/);
});

test.each([
  ['DIBS_ADMIN_KEY', 'new-key,old-key', 'old-key'],
  ['DIBS_SERVICE_KEY', 'only-key', 'only-key'],
  ['DIBS_SHARD_URLS', 'mysql://u:first@a/dibs,mysql://u:se%2Fcond@b/dibs', 'se/cond'],
  ['DIBS_REDIS_URL', 'redis://:cache@pw@host', 'cache@pw'],
  ['DIBS_JOBS_REDIS_URL', 'redis://u:jobs-pw@host', 'jobs-pw'],
  ['DIBS_CONNECT_URL', 'http://u:connect-pw@host', 'connect-pw'],
  ['DIBS_KAFKA_SASL', 'plain:u:kafka:pw', 'kafka:pw'],
  ['DIBS_S3_CREDENTIALS', 'id:bucket-pw', 'bucket-pw'],
] as const)('the secret in %s is taken out of messages and logs', (name, value, secret) => {
  readSetting(name, { [name]: value });
  const err = new Error(`refused ${secret}`, { cause: new Error(`sent ${value}`) });
  let line = '';
  createLog('test', 'info', { write: (text) => (line = text) }).warn({ err, cause: err.message }, 'failed');
  expect([messageOf(err), JSON.parse(line).cause, line.includes(secret)]).toEqual([
    'refused ***',
    'refused ***',
    false,
  ]);
});

test('lists are split and trimmed', () => {
  expect(readSetting('DIBS_KAFKA_BROKERS', { DIBS_KAFKA_BROKERS: 'a:1, b:2' })).toEqual(['a:1', 'b:2']);
});

test('secrets may hold colons', () => {
  const { kafka, bucket } = readConfig(['kafka', 'bucket'], {
    DIBS_KAFKA_BROKERS: 'a:1',
    DIBS_KAFKA_SASL: 'plain:me:p:w',
    DIBS_S3_CREDENTIALS: 'id:s:t',
  });
  expect([kafka.sasl, bucket.credentials]).toEqual([
    { mechanism: 'plain', username: 'me', password: 'p:w' },
    { accessKeyId: 'id', secretAccessKey: 's:t' },
  ]);
});

test('the configuration reference lists every setting with its default', () => {
  const rows = readFileSync('docs/configuration.md', 'utf8').matchAll(
    /^\| `(DIBS_\w+)` +\| (?:`(.*?)`|[^|]*?) *\|/gm,
  );
  const defaultOf = (name: string) => SETTINGS[name as SettingName].safeParse(undefined).data?.toString();
  expect(Object.fromEntries([...rows].map(([, name, value]) => [name, value]))).toStrictEqual(
    Object.fromEntries(Object.keys(SETTINGS).map((name) => [name, defaultOf(name)])),
  );
});

test('a comma inside ssl={…} does not end a shard URL', () => {
  const urls = [
    'mysql://u@a/dibs?ssl={"verifyIdentity":true,"minVersion":"TLSv1.2"}',
    `mysql://u@b/dibs?ssl=${encodeURIComponent('{"a":1')},%22b%22%3A2}`,
    'mysql://u@c/dibs',
  ];
  expect(readSetting('DIBS_SHARD_URLS', { DIBS_SHARD_URLS: urls.join() })).toEqual(urls);
});

test.each([
  [undefined, undefined, false],
  ['https://minio.example.com', undefined, true],
  ['https://minio.example.com', 'false', false],
  ['https://s3.oss-cn-hangzhou.aliyuncs.com', undefined, false],
])(
  'with the endpoint %s and DIBS_S3_PATH_STYLE %s, path style is %s',
  (DIBS_S3_ENDPOINT, DIBS_S3_PATH_STYLE, isPathStyle) => {
    const { bucket } = readConfig(['bucket'], {
      DIBS_S3_ENDPOINT,
      DIBS_S3_PATH_STYLE,
      DIBS_S3_CREDENTIALS: 'a:b',
    });
    expect(bucket.isPathStyle).toBe(isPathStyle);
  },
);

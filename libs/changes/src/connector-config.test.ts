import { connectorConfig } from './connector-config';

test.each([
  ['', 'preferred'],
  ['?ssl=false', 'preferred'],
  ['?ssl={"rejectUnauthorized":false}', 'required'],
  ['?ssl={}', 'verify_ca'],
  ['?ssl=Amazon RDS', 'verify_ca'],
  ['?ssl={"verifyIdentity":true,"minVersion":"TLSv1.2"}', 'verify_identity'],
])('a shard URL with "%s" gives Debezium the mode %s', (query, mode) => {
  const address = { brokers: ['kafka:9092'], namespace: 'dibs', eventTopicPrefix: '', registryId: 'ours' };
  const config = connectorConfig('name', address, 0, new URL(`mysql://u:p@shard/dibs${query}`));
  expect(config['database.ssl.mode']).toBe(mode);
});

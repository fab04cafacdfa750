import { PutBucketPolicyCommand, S3Client } from '@aws-sdk/client-s3';
import { createLog, Runtime } from '@dibs/runtime';
import { readConfig } from '@dibs/settings';
import { regionalMinio } from '@dibs/testing';
import { Bucket } from './bucket';
import { Pruner } from './pruner';
import { SnapshotStore } from './snapshot-store';

const runtime = new Runtime(createLog('test', 'silent'));
afterAll(() => runtime.stop());

test('a delete that is refused inside a 200 is a failure, which setting the bucket up finds, and a metric shows', async () => {
  const options = { ...readConfig(['bucket']).bucket, name: `no-deletes-${Date.now()}` };
  await new Bucket(runtime, options).create();
  // Anyone may do all but delete, and the bucket under test does not sign.
  const Statement = [
    ['s3:ListBucket', ''],
    ['s3:PutObject', '/*'],
    ['s3:GetObject', '/*'],
  ].map(([Action, keys]) => ({
    Effect: 'Allow',
    Principal: { AWS: ['*'] },
    Action,
    Resource: `arn:aws:s3:::${options.name}${keys}`,
  }));
  const config = { ...options, credentials: options.credentials as any, forcePathStyle: true };
  const Policy = JSON.stringify({ Version: '2012-10-17', Statement });
  await new S3Client(config).send(new PutBucketPolicyCommand({ Bucket: options.name, Policy }));
  const unsigned = new S3Client({ ...config, signer: { sign: async (request: any) => request } });
  const bucket = Object.assign(new Bucket(runtime, options), { client: unsigned } as object);

  await expect(bucket.create()).rejects.toThrow('(AccessDenied): allow s3:DeleteObject');

  await bucket.put('ours/manifests/000000000001.json', Buffer.from('{}'));
  const pruner = new Pruner(runtime, new SnapshotStore(bucket, { registryId: 'ours' } as any), 0);
  await pruner.prune();
  expect(await runtime.metrics.metrics()).toContain('dibs_prune_failed 1');
  await new Bucket(runtime, options).delete(['ours/manifests/000000000001.json']);
  await pruner.prune();
  expect(await runtime.metrics.metrics()).toContain('dibs_prune_failed 0');
});

test('a wrong region is named as the cause', async () => {
  const options = { ...readConfig(['bucket']).bucket, endpoint: await regionalMinio(runtime, 'eu-west-1') };
  await new Bucket(runtime, { ...options, region: 'eu-west-1' }).create();
  await expect(new Bucket(runtime, options).exists()).rejects.toThrow(/eu-west-1.*Check DIBS_S3_REGION/);
});

import { setTimeout as sleep } from 'node:timers/promises';
import type { Runtime } from '@dibs/runtime';
import { installedProgram, MINIO_ENVIRONMENT } from '@dibs/stack';
import getPort from 'get-port';
import { eventually } from './cluster';
import { startServer } from './processes';

const PORTS = ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

/** Starts SeaweedFS as docker-compose.yml does, until the runtime stops, and returns dibs's settings for it. */
export async function seaweedServer(
  runtime: Runtime,
): Promise<Record<`DIBS_S3_${'ENDPOINT' | 'CREDENTIALS'}`, string>> {
  const ports = new Map<string, number>();
  for (const name of PORTS) ports.set(name, await getPort({ host: '127.0.0.1' }));
  const options =
    'server -s3 -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.port.iceberg=0 -master.volumeSizeLimitMB=256 -volume.max=0';
  startServer(
    runtime,
    await installedProgram('weed'),
    [...options.split(' '), ...Array.from(ports, ([name, port]) => `-${name}=${port}`)],
    { AWS_ACCESS_KEY_ID: 'dibs', AWS_SECRET_ACCESS_KEY: 'dibs-local' },
  );
  const endpoint = `http://127.0.0.1:${ports.get('s3.port') ?? 0}`;
  await eventually(() => fetch(`${endpoint}/healthz`));
  // A write in its first two seconds can stall all others for twenty.
  await sleep(3000);
  return { DIBS_S3_ENDPOINT: endpoint, DIBS_S3_CREDENTIALS: 'dibs:dibs-local' };
}

/** A MinIO that refuses every other region, as AWS does. Returns its endpoint. */
export async function regionalMinio(runtime: Runtime, region: string): Promise<string> {
  const address = `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
  startServer(runtime, await installedProgram('minio'), ['server', '.', '--address', address], {
    ...MINIO_ENVIRONMENT,
    MINIO_SITE_REGION: region,
  });
  await eventually(async () => {
    if (!(await fetch(`http://${address}/minio/health/cluster`)).ok) throw new Error('MinIO is not ready');
  });
  return `http://${address}`;
}

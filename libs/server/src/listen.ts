import 'reflect-metadata';
import type { CheckCounts } from '@dibs/check';
import type { Storage } from '@dibs/registry';
import { messageOf, type Runtime, SetupError } from '@dibs/runtime';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { type EnvironmentKeys, Keys } from './access';
import type { CheckParts } from './checks/checker';
import type { Probes } from './controllers/probes.controller';
import { drain } from './drain';
import { createAdapter } from './fastify';
import { BaseModule, ChecksModule, RegistryModule } from './modules';

interface Listening {
  readonly listen: { readonly host: string; readonly port: number };
  /** How long requests are still answered once the service is told to stop. */
  readonly drainMs?: number;
  readonly keys?: EnvironmentKeys;
}

interface Served extends Partial<Probes> {
  readonly namedKeys?: Storage['keys'];
  readonly checks?: CheckParts;
  readonly registry?: Parameters<typeof RegistryModule.with>[1];
  /** Other threads listen on the same port. */
  readonly sharePort?: boolean;
}

/** A service that restarts in the same process keeps the port that it picked. */
let pickedPort = 0;

@Module({})
class Service {}

/** The text of /metrics. */
export async function metricsOf(runtime: Runtime, counts?: CheckCounts): Promise<string> {
  return `${await runtime.metrics.metrics()}\n${(await (await counts?.total())?.metrics()) ?? ''}`;
}

/** Serves these calls and the probes until the runtime stops, and returns the URL. */
export async function listen(runtime: Runtime, config: Listening, served: Served = {}): Promise<string> {
  const { host, port } = config.listen;
  const {
    checks,
    registry,
    isReady = () => true,
    metrics = () => metricsOf(runtime, checks?.counts),
  } = served;
  const base = BaseModule.with(runtime, new Keys(config.keys ?? {}, served.namedKeys), { isReady, metrics });
  const own = [checks && ChecksModule.with(base, checks), registry && RegistryModule.with(base, registry)];
  const app = await NestFactory.create<NestFastifyApplication>(
    { module: Service, imports: [base, ...own.filter((one) => one !== undefined)] },
    createAdapter(runtime.log),
    { logger: false, abortOnError: false, bodyParser: false },
  );
  runtime.onStop(() => drain(app.getHttpServer(), () => app.close(), config.drainMs));
  await app.init();
  const address = { host, port: port || pickedPort, reusePort: served.sharePort ?? false };
  await app.listen(address).catch((cause: unknown) => {
    throw new SetupError(`DIBS_HOST, DIBS_PORT: cannot listen on ${host}:${port} (${messageOf(cause)})`);
  });

  const url = await app.getUrl();
  pickedPort = Number(new URL(url).port);
  runtime.log.info({ url }, 'listening');
  return url;
}

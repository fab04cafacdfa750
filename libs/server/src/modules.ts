// One Nest module for each service's share of the contract. The use cases know nothing of Nest, so apps make them.
import type { UseCases } from '@dibs/registry';
import { Runtime } from '@dibs/runtime';
import {
  type DynamicModule,
  Inject,
  Module,
  type OnApplicationBootstrap,
  type ValueProvider,
} from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_PIPE, HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { AccessGuard, Keys } from './access';
import { Checker, type CheckParts } from './checks/checker';
import { mountChecks } from './checks/front';
import { allowOrigins } from './checks/origins';
import { Auditor } from './controllers/auditor';
import { BackupsController } from './controllers/backups.controller';
import { EventsController } from './controllers/events.controller';
import { KeysController } from './controllers/keys.controller';
import { LayersController } from './controllers/layers.controller';
import { MigrationController } from './controllers/migration.controller';
import { OwnersController } from './controllers/owners.controller';
import { PROBES, type Probes, ProbesController } from './controllers/probes.controller';
import { ReservationsController } from './controllers/reservations.controller';
import { RuleListsController } from './controllers/rule-lists.controller';
import { StatusController } from './controllers/status.controller';
import { SupportController } from './controllers/support.controller';
import { UsernamesController } from './controllers/usernames.controller';
import { WordRulesController } from './controllers/word-rules.controller';
import { Writes } from './controllers/writes';
import { mountPages } from './pages';
import { ProblemFilter } from './problem';
import { Health } from './status/health';
import { MONITOR, type Monitor } from './status/monitor';
import { validationPipe } from './validation';

const CHECK_PARTS = Symbol('CheckParts');

/** Each instance, to be injected by its class. */
const byClass = (instances: object[]): ValueProvider[] =>
  instances.map((instance) => ({ provide: instance.constructor, useValue: instance }));

/** What every service has: access, validation, problems and probes. */
@Module({
  controllers: [ProbesController],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_PIPE, useFactory: validationPipe },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class BaseModule {
  static with(runtime: Runtime, keys: Keys, probes: Probes): DynamicModule {
    const providers = [...byClass([runtime, keys]), { provide: PROBES, useValue: probes }];
    return { module: BaseModule, providers, exports: [Runtime, Keys] };
  }
}

/** check-api's calls. */
@Module({ controllers: [LayersController], providers: [ProblemFilter] })
export class ChecksModule implements OnApplicationBootstrap {
  constructor(
    @Inject(HttpAdapterHost) private readonly host: HttpAdapterHost,
    @Inject(Keys) private readonly keys: Keys,
    @Inject(ProblemFilter) private readonly problems: ProblemFilter,
    @Inject(CHECK_PARTS) private readonly parts: CheckParts,
  ) {}

  static with(base: DynamicModule, parts: CheckParts): DynamicModule {
    const layers = byClass([parts.availability, parts.policy]);
    const providers = [...layers, { provide: CHECK_PARTS, useValue: parts }];
    return { module: ChecksModule, imports: [base], providers };
  }

  onApplicationBootstrap(): void {
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    const originHeaders = allowOrigins(fastify, this.parts.callers.corsOrigins);
    mountChecks(fastify, new Checker(this.keys, this.parts), this.problems, originHeaders);
  }
}

/** register-api's calls, and the pages. */
@Module({
  controllers: [
    UsernamesController,
    OwnersController,
    ReservationsController,
    EventsController,
    SupportController,
    WordRulesController,
    RuleListsController,
    MigrationController,
    BackupsController,
    StatusController,
    KeysController,
  ],
  providers: [Writes, Auditor, Health],
})
export class RegistryModule implements OnApplicationBootstrap {
  constructor(@Inject(HttpAdapterHost) private readonly host: HttpAdapterHost) {}

  static with(base: DynamicModule, { monitor, ...useCases }: UseCases & { monitor: Monitor }): DynamicModule {
    const providers = [...byClass(Object.values(useCases)), { provide: MONITOR, useValue: monitor }];
    return { module: RegistryModule, imports: [base], providers };
  }

  onApplicationBootstrap(): void {
    mountPages(this.host.httpAdapter.getInstance<FastifyInstance>());
  }
}

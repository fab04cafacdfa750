import { randomUUID } from 'node:crypto';
import type { Grant, History } from '@dibs/client';
import {
  type Call,
  historyEntryOf,
  isoTime,
  type NameRecord,
  type Outcome,
  PAGE_MAX,
  recordOf,
  Registry,
  type Staff,
} from '@dibs/registry';
import { Controller, Get, HttpCode, Inject, Param, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { fields, flag, label, ownerId, parse, seconds, text } from './input';
import { callOf, idempotencyKeyOf, Writes } from './writes';

const DAY_SECONDS = 86_400;

export const signed = fields({ actor: label(128), reason: label(500) });
export const assignment = signed.extend({ ownerId });
export const granting = assignment.extend({ ttlSeconds: seconds(90 * DAY_SECONDS).default(7 * DAY_SECONDS) });
export const renaming = assignment.extend({ to: text });
export const releasing = signed.extend({ ownerId: ownerId.optional(), hold: flag.default(true) });
export const transferring = signed.extend({ to: ownerId, from: ownerId.optional() });
export const page = z.object({
  before: text
    .regex(/^\d{1,16}$/, 'must be the "next" of an earlier answer')
    .transform(Number)
    .optional(),
});

/** The support desk. Each write is signed with an actor and a reason, which the name's history keeps. */
@Controller('v1/admin/usernames/:name')
export class SupportController {
  constructor(
    @Inject(Registry) private readonly registry: Registry,
    @Inject(Writes) private readonly writes: Writes,
  ) {}

  @Get('history')
  async history(@Param('name') name: string, @Req() request: FastifyRequest): Promise<History> {
    const rows = await this.registry.history(name, parse(page, request.query).before);
    return { history: rows.map(historyEntryOf), next: rows[PAGE_MAX - 1]?.version };
  }

  @Post('grant')
  async grant(
    @Param('name') name: string,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Grant> {
    const body = parse(granting, request.body);
    const seed = idempotencyKeyOf(request) ?? randomUUID();
    const result = await this.registry.grant(
      name,
      body.ownerId,
      body.ttlSeconds * 1e6,
      seed,
      callOf(request, body),
    );
    const { outcome, row } = this.writes.succeeded('grant', request, result);
    reply.status(outcome === 'written' ? 201 : 200);
    return {
      username: row.username,
      ownerId: body.ownerId,
      grant: result.token,
      expiresAt: isoTime(row.expiresAtUs ?? row.version),
    };
  }

  @Post('assign')
  @HttpCode(200)
  assign(@Param('name') name: string, @Req() request: FastifyRequest): Promise<NameRecord> {
    return this.write('assign', request, assignment, (body, call) =>
      this.registry.register(name, { ...body, reclaim: true }, call),
    );
  }

  @Post('rename')
  @HttpCode(200)
  rename(@Param('name') name: string, @Req() request: FastifyRequest): Promise<NameRecord> {
    return this.write('rename', request, renaming, ({ to, ownerId }, call) =>
      this.registry.rename(name, to, ownerId, call),
    );
  }

  @Post('release')
  @HttpCode(200)
  release(@Param('name') name: string, @Req() request: FastifyRequest): Promise<NameRecord> {
    return this.write('release', request, releasing, (body, call) => this.registry.release(name, body, call));
  }

  @Post('transfer')
  @HttpCode(200)
  transfer(@Param('name') name: string, @Req() request: FastifyRequest): Promise<NameRecord> {
    return this.write('transfer', request, transferring, (body, call) =>
      this.registry.transfer(name, body, call),
    );
  }

  @Post('lock')
  @HttpCode(200)
  lock(@Param('name') name: string, @Req() request: FastifyRequest): Promise<NameRecord> {
    return this.write('lock', request, signed, (_, call) => this.registry.setLock(name, true, call));
  }

  @Post('unlock')
  @HttpCode(200)
  unlock(@Param('name') name: string, @Req() request: FastifyRequest): Promise<NameRecord> {
    return this.write('unlock', request, signed, (_, call) => this.registry.setLock(name, false, call));
  }

  private async write<Body extends Staff>(
    operation: string,
    request: FastifyRequest,
    schema: z.ZodType<Body>,
    run: (body: Body, call: Call) => Promise<Outcome>,
  ): Promise<NameRecord> {
    const body = parse(schema, request.body);
    return recordOf(this.writes.succeeded(operation, request, await run(body, callOf(request, body))).row);
  }
}

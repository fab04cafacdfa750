import { idToHex } from '@dibs/names';
import { type Call, type NameRecord, recordOf, Registry } from '@dibs/registry';
import { Controller, Get, HttpCode, Inject, Param, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Access } from './access';
import { cursor, fields, flag, noFields, ownerId, parse, text } from './input';
import { ProblemError } from './problem';
import { callOf, problemOf, Writes } from './writes';

export const registration = fields({
  username: text,
  ownerId,
  reclaim: flag.default(false),
  grant: text.optional(),
});
export const renaming = fields({ ownerId, to: text });
export const releasing = fields({ ownerId, hold: flag.default(true) });
export const owner = fields({ ownerId });
export const page = z.object({ after: cursor });
export const ownerPage = page.extend({ ownerId });

@Controller('v1')
@Access('service')
export class UsernamesController {
  constructor(
    @Inject(Registry) private readonly registry: Registry,
    @Inject(Writes) private readonly writes: Writes,
  ) {}

  @Post('usernames')
  async register(
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<NameRecord> {
    const body = parse(registration, request.body);
    const result = await this.registry.register(body.username, body, callOf(request, body));
    const { outcome, row } = this.writes.succeeded('register', request, result);
    reply.status(outcome === 'written' ? 201 : 200);
    return recordOf(row);
  }

  @Get('usernames/:name')
  async lookUp(@Param('name') name: string, @Req() request: FastifyRequest): Promise<NameRecord> {
    const row = await this.registry.lookUp(name);
    if (!row) throw problemOf({ outcome: 'not_found' }, request);
    if (row.state !== 'active')
      throw new ProblemError(410, 'gone', `This username is ${row.state}.`, { record: recordOf(row) });
    return recordOf(row);
  }

  @Post('usernames/:name/rename')
  @HttpCode(200)
  async rename(@Param('name') name: string, @Req() request: FastifyRequest): Promise<NameRecord> {
    const body = parse(renaming, request.body);
    const result = await this.registry.rename(name, body.to, body.ownerId, callOf(request, body));
    return recordOf(this.writes.succeeded('rename', request, result).row);
  }

  @Post('usernames/:name/release')
  @HttpCode(200)
  async release(@Param('name') name: string, @Req() request: FastifyRequest): Promise<NameRecord> {
    const body = parse(releasing, request.body);
    const result = await this.registry.release(name, body, callOf(request, body));
    return recordOf(this.writes.succeeded('release', request, result).row);
  }

  // The ids `.` and `..` cannot stand in a path, so each call by owner has a second form.
  @Get(['owners/:ownerId/usernames', 'owners/usernames'])
  async namesOf(@Req() request: FastifyRequest): Promise<{ usernames: NameRecord[]; next?: string }> {
    const { ownerId, after } = parse(ownerPage, {
      ...(request.query as object),
      ...(request.params as object),
    });
    const { rows, next } = await this.registry.namesOf(ownerId, after);
    return { usernames: rows.map(recordOf), next: next && idToHex(next) };
  }

  @Post('owners/:ownerId/erase')
  @HttpCode(200)
  eraseByPath(@Req() request: FastifyRequest): Promise<{ erased: number }> {
    parse(noFields, request.body);
    return this.erase(request, parse(owner, request.params).ownerId, callOf(request, {}));
  }

  @Post('owners/erase')
  @HttpCode(200)
  eraseByBody(@Req() request: FastifyRequest): Promise<{ erased: number }> {
    const body = parse(owner, request.body);
    return this.erase(request, body.ownerId, callOf(request, body));
  }

  private async erase(request: FastifyRequest, ownerId: string, call: Call): Promise<{ erased: number }> {
    const result = this.writes.count('erase', await this.registry.erase(ownerId, call));
    if (result.outcome !== 'erased') throw problemOf(result, request);
    return { erased: result.count };
  }
}

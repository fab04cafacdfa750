import type { NameRecord, Reservation } from '@dibs/contract';
import { Registry, reservationOf } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { ProblemError } from '../problem';
import { type In, Serve } from '../serve';
import { problemOf, Writes } from './writes';

@Controller()
export class ReservationsController {
  constructor(
    @Inject(Registry) private readonly registry: Registry,
    @Inject(Writes) private readonly writes: Writes,
  ) {}

  @Serve('POST /v1/reservations')
  async reserve({ body, call, reply }: In<'POST /v1/reservations'>): Promise<Reservation> {
    const ttlUs = body.ttlSeconds && body.ttlSeconds * 1e6;
    const maxUs = this.registry.reservationMaxUs;
    if (ttlUs && ttlUs > maxUs)
      throw new ProblemError('bad_request', `ttlSeconds must be a whole number from 1 to ${maxUs / 1e6}.`);
    const write = this.registry.reserve(body.username, body.token, ttlUs, call, body.ownerId);
    const row = await this.writes.row('reserve', reply, write);
    if (row.lastWrite === 'extend') reply.status(200);
    return reservationOf(row);
  }

  @Serve('POST /v1/reservations/confirm')
  confirm({ body, call, reply }: In<'POST /v1/reservations/confirm'>): Promise<NameRecord> {
    return this.writes.record('confirm', reply, this.registry.register(body.username, body, call));
  }

  @Serve('POST /v1/reservations/cancel')
  async cancel({ body, call, reply }: In<'POST /v1/reservations/cancel'>): Promise<undefined> {
    const result = await this.writes.counted('cancel', this.registry.cancel(body.username, body.token, call));
    // Whether or not there was one, this token now has no reservation.
    if (result.outcome === 'idempotency_key_reused') throw problemOf(result, reply);
  }
}

import type { EventPage } from '@dibs/contract';
import { Feed } from '@dibs/registry';
import { Controller, Inject, type OnModuleDestroy } from '@nestjs/common';
import { ProblemError } from '../problem';
import { type In, Serve } from '../serve';

@Controller()
export class EventsController implements OnModuleDestroy {
  private isStopping = false;

  constructor(@Inject(Feed) private readonly feed: Feed) {}

  @Serve('GET /v1/events')
  async events({ query: { after, wait = 0 }, reply }: In<'GET /v1/events'>): Promise<EventPage> {
    const deadline = performance.now() + wait * 1000;
    const page = await this.feed.read(
      after,
      () => performance.now() < deadline && !this.isStopping && !reply.raw.destroyed,
    );
    if (page) return page;
    throw new ProblemError(
      'cursor_expired',
      "This cursor is too old, or is another registry's. Read the names afresh, and start again without a cursor.",
    );
  }

  /** A caller that waits would hold up the service's end. */
  onModuleDestroy(): void {
    this.isStopping = true;
  }
}

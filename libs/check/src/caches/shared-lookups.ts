import type { NameId } from '@dibs/names';

/** Lets concurrent look-ups of one name share one answer, unless it began too long ago to be fresh. */
export class SharedLookups<T> {
  private readonly running = new Map<NameId, { beganAt: number; answer: Promise<T> }>();

  constructor(
    private readonly lookUp: (id: NameId, beganAt: number) => Promise<T>,
    private readonly maxAgeMs: number,
  ) {}

  get(id: NameId): Promise<T> {
    const beganAt = performance.now();
    const earlier = this.running.get(id);
    if (earlier && beganAt - earlier.beganAt < this.maxAgeMs) return earlier.answer;

    const answer = this.lookUp(id, beganAt).finally(() => {
      if (this.running.get(id)?.answer === answer) this.running.delete(id);
    });
    this.running.set(id, { beganAt, answer });
    return answer;
  }
}

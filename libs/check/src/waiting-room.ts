/** Names that may wait for a server at once. */
export const WAITING_MAX = 12_000;

/**
 * Counts the names that wait, by their shard. A shard may have only as many places as are still empty. So one that is
 * frozen takes half of them, two take two thirds, and the others always find room.
 */
export class WaitingRoom {
  private empty = WAITING_MAX;
  private readonly byShard = new Map<string | undefined, number>();

  /** False if there is no room. Otherwise call `leave` later. */
  enter(shard: string | undefined): boolean {
    const waiting = this.byShard.get(shard) ?? 0;
    if (waiting >= this.empty) return false;
    this.byShard.set(shard, waiting + 1);
    this.empty--;
    return true;
  }

  leave(shard: string | undefined): void {
    this.byShard.set(shard, (this.byShard.get(shard) ?? 0) - 1);
    this.empty++;
  }
}

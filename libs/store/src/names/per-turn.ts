import DataLoader from 'dataloader';

/** The calls of one turn of the event loop share a statement; while another is running, those of `gatherMs` do. */
export function perTurn<In, Out>(
  run: DataLoader.BatchLoadFn<In, Out>,
  maxBatchSize: number,
  gatherMs = 0,
): DataLoader<In, Out> {
  let running = 0;
  const counted = async (all: readonly In[]): Promise<ArrayLike<Out | Error>> => {
    running++;
    try {
      return await run(all);
    } finally {
      running--;
    }
  };
  return new DataLoader(counted, {
    cache: false,
    maxBatchSize,
    batchScheduleFn: (dispatch) =>
      running > 0 && gatherMs > 0 ? setTimeout(dispatch, gatherMs) : setImmediate(dispatch),
  });
}

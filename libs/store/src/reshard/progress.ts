import { z } from 'zod';

/** The catalog's record of a reshard. */
export const progress = z
  .object({
    /** The number of the latest run. */
    run: z.int(),
    /** Shards that are to hold nothing. */
    drained: z.array(z.int()),
    /** Until `finish`: what a rollback returns to. */
    before: z
      .object({ layout: z.array(z.int()), drained: z.array(z.int()), returning: z.boolean() })
      .optional(),
  })
  .default({ run: 0, drained: [] });
export type Progress = z.infer<typeof progress>;

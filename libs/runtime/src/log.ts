import { type DestinationStream, type Logger, pino } from 'pino';
import { messageOf } from './errors';
import { withoutSecrets } from './secrets';

export type Log = Logger;

/** Only messages and stacks: drivers hang queries and their values, and so usernames, on their errors. */
function describe(error: unknown): unknown {
  if (error === undefined) return undefined;
  if (!(error instanceof Error)) return messageOf(error);
  return {
    message: messageOf(error),
    stack: withoutSecrets(error.stack ?? ''),
    cause: describe(error.cause),
  };
}

export function createLog(service: string, level: string, destination?: DestinationStream): Log {
  return pino(
    {
      name: service,
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      serializers: { err: describe, cause: messageOf },
    },
    destination,
  );
}

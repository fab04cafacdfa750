import { withoutSecrets } from './secrets';

/** A fault that the operator must fix. Its message is all that is printed. */
export class SetupError extends Error {}

/** Fit for output, a log or a status. */
export function messageOf(error: unknown): string {
  return withoutSecrets(error instanceof Error ? error.message : String(error));
}

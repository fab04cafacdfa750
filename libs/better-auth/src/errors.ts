import { APIError } from 'better-auth/api';
import { DibsError } from 'dibs';

/** dibs has decided against the name. Any other failure may pass. */
export function isRefusal(error: unknown): error is DibsError {
  return error instanceof DibsError && [409, 422, 423, 429].includes(error.problem.status);
}

/** A refusal is written for the person who typed the name. Any other failure is the site's to know. */
export function apiErrorOf(error: unknown): APIError {
  if (!isRefusal(error)) {
    const message = 'Usernames cannot be checked just now. Try again.';
    return new APIError('SERVICE_UNAVAILABLE', { code: 'unavailable', message, cause: error });
  }
  const { code, message, problem } = error;
  return new APIError(problem.status === 429 ? 'TOO_MANY_REQUESTS' : 'UNPROCESSABLE_ENTITY', {
    code,
    message,
  });
}

const LENGTH_MAX = 1000;

/** better-auth passes on whatever JSON it was sent. */
export function requireText(username: unknown): string {
  if (typeof username === 'string' && username.length <= LENGTH_MAX) return username;
  throw new APIError('BAD_REQUEST', {
    code: 'bad_request',
    message: `username must be one string, of at most ${LENGTH_MAX} characters.`,
  });
}

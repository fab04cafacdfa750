import type { CheckResult, Problem } from '@dibs/client';
import type { Challenge } from 'altcha-lib';

const TIMEOUT_MS = 5000;

export interface Question {
  readonly endpoint: string;
  readonly username: string;
  readonly suggest: number;
  readonly language: string;
  readonly signal: AbortSignal;
  readonly onChallenge: () => void;
}

/** One check, with its challenge solved if it meets one. It throws if dibs does not answer. */
export async function ask(question: Question, solution?: string): Promise<CheckResult | Problem> {
  const { endpoint, username, suggest, language, signal } = question;
  const query = new URLSearchParams({ username, suggest: String(suggest) });
  const response = await fetch(`${endpoint.replace(/\/$/, '')}/v1/check?${query.toString()}`, {
    headers: { 'accept-language': language, ...(solution && { 'dibs-solution': solution }) },
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  });
  const answer = (await response.json()) as CheckResult | Problem;
  if ('available' in answer || !answer.challenge || solution) return answer;
  question.onChallenge();
  const { solve } = await import('./challenge');
  return ask(question, await solve(answer.challenge as Challenge, signal));
}

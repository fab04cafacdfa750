import { randomInt } from 'node:crypto';
import { type Challenge, createChallenge, type Payload, verifySolution } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/pbkdf2';

export const CHALLENGE_TTL_MS = 120_000;
/** A browser derives 500 to 1,500 keys of this cost, and the server one. */
const COST = 1000;
const COUNTER = [500, 1500] as const;

/** ALTCHA's proof of work. A challenge is signed, and good for one caller only. */
export class Challenges {
  private readonly secrets: { hmacSignatureSecret: string; hmacKeySignatureSecret: string };

  constructor(secret: string) {
    this.secrets = {
      hmacSignatureSecret: `challenge ${secret}`,
      hmacKeySignatureSecret: `solution ${secret}`,
    };
  }

  create(caller: string): Promise<Challenge> {
    const expiresAt = new Date(Date.now() + CHALLENGE_TTL_MS);
    return createChallenge({
      ...this.secrets,
      algorithm: 'PBKDF2/SHA-256',
      cost: COST,
      counter: randomInt(...COUNTER),
      deriveKey,
      expiresAt,
      data: { caller },
    });
  }

  /** The challenge's nonce, if `encoded` is a right solution of this caller's. */
  async verify(caller: string, encoded: string): Promise<string | undefined> {
    try {
      const { challenge, solution } = JSON.parse(atob(encoded)) as Payload;
      const { verified } = await verifySolution({ ...this.secrets, challenge, solution, deriveKey });
      return verified && challenge.parameters.data?.caller === caller
        ? challenge.parameters.nonce
        : undefined;
    } catch {
      return undefined;
    }
  }
}

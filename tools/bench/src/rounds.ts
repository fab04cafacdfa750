export interface Spread {
  readonly median: number;
  readonly min: number;
  readonly max: number;
}

export function spreadOf(values: readonly number[]): Spread {
  const sorted = values.map((value) => Number(value.toPrecision(3))).sort((a, b) => a - b);
  return { median: sorted[sorted.length >> 1] ?? NaN, min: sorted[0] ?? NaN, max: sorted.at(-1) ?? NaN };
}

export function percentilesOf(values: readonly number[]): Record<'p50' | 'p99' | 'max', number> {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number): number => Number(sorted[Math.ceil(share * sorted.length) - 1]?.toPrecision(3));
  return { p50: at(0.5), p99: at(0.99), max: at(1) };
}

export interface Comparison<Name extends string> {
  readonly perSecond: Record<Name, Spread>;
  /** Each ratio is taken within one round, so a machine that slows down slows both sides. */
  ratio(of: Name, to: Name): Spread;
}

/** Runs the contenders in turn, one round to warm up and then `rounds` more, if any. Each returns its rate. */
export async function alternate<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => number | Promise<number>>,
): Promise<Comparison<Name>> {
  const names = Object.keys(contenders) as Name[];
  const rates = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Name, number[]>;
  for (let round = 0; round <= rounds; round++) {
    for (const name of names) {
      const rate = await contenders[name]();
      if (round > 0 || rounds === 0) rates[name].push(rate);
    }
  }
  return {
    perSecond: Object.fromEntries(names.map((name) => [name, spreadOf(rates[name])])) as Record<Name, Spread>,
    ratio: (of, to) => spreadOf(rates[of].map((rate, round) => rate / (rates[to][round] ?? NaN))),
  };
}

const TIMED_MS_MIN = 200;

/** Calls of `work` a second. Its answers are used, so that the compiler cannot drop it. */
export function rateOf<T>(inputs: readonly T[], work: (input: T) => unknown): number {
  const began = performance.now();
  let calls = 0;
  let hits = 0;
  do {
    for (const input of inputs) if (work(input)) hits++;
    calls += inputs.length;
  } while (performance.now() - began < TIMED_MS_MIN);
  return hits > calls ? NaN : (calls / (performance.now() - began)) * 1000;
}

export async function timed<T>(work: Promise<T>): Promise<[T, seconds: number]> {
  const began = performance.now();
  return [await work, Number(((performance.now() - began) / 1000).toPrecision(3))];
}

export function ratioOf(value: number, baseline: number): number {
  return Number((value / baseline).toPrecision(3));
}

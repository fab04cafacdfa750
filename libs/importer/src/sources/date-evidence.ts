import type { DateOrder } from './dates';
import type { Entry } from './entry';

/** Whether a source's dates put the day or the month first, as far as they show it themselves. */
export class DateEvidence {
  private readonly examples: Partial<Record<DateOrder | 'either', string>> = {};

  get any(): boolean {
    return Object.keys(this.examples).length > 0;
  }

  note({ created, line }: Entry): void {
    if (typeof created !== 'object') return;
    this.examples[created.dmy === undefined ? 'mdy' : created.mdy === undefined ? 'dmy' : 'either'] ??=
      `${created.text} on line ${line}`;
  }

  order(label: string): DateOrder {
    const { dmy, mdy, either } = this.examples;
    const remedy = 'Give --date-order dmy or --date-order mdy.';
    if (dmy && mdy) throw new Error(`${label}: ${dmy} has the day first, but ${mdy} the month. ${remedy}`);
    if (either && !dmy && !mdy)
      throw new Error(`${label}: ${either} could have the day or the month first. ${remedy}`);
    return mdy ? 'mdy' : 'dmy';
  }
}

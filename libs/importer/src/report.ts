import { closeSync, openSync, writeSync } from 'node:fs';
import { stringify } from 'csv-stringify/sync';

type Cell = string | number | null | undefined;

/** A CSV file that a spreadsheet opens as UTF-8, and in which it runs nothing. */
export class Report {
  private readonly file: number;

  /** Opened at once, so that a path that cannot be written stops the job before it begins. */
  constructor(path: string, columns: readonly string[]) {
    this.file = openSync(path, 'w', 0o600);
    writeSync(this.file, stringify([columns], { bom: true, record_delimiter: 'windows' }));
  }

  add(rows: readonly Cell[][]): void {
    writeSync(
      this.file,
      stringify([...rows], { escape_formulas: true, quoted_match: /[;\t\r\n]/, record_delimiter: 'windows' }),
    );
  }

  close(): void {
    closeSync(this.file);
  }
}

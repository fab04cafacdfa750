import type { DateOrder } from './dates';

/** How to read a source, where it does not say so itself. Each is the flag of that name. */
export interface SourceOptions {
  /** A header, a column's number, or a dotted path. False says that there is no such field. */
  readonly usernameField?: string | undefined;
  readonly ownerField?: string | undefined;
  readonly createdField?: string | false | undefined;
  readonly deletedField?: string | false | undefined;
  readonly deletedValue?: string | undefined;
  readonly header?: boolean | undefined;
  readonly skipLines?: number | undefined;
  readonly delimiter?: string | undefined;
  readonly quotes?: boolean | undefined;
  readonly rowsIn?: string | undefined;
  readonly encoding?: string | undefined;
  readonly dateOrder?: DateOrder | undefined;
}

/** Two runs that agree in this read a source alike. */
export function readingOf(options: SourceOptions): unknown[] {
  const { usernameField, ownerField, createdField, deletedField, deletedValue } = options;
  const { header, skipLines, delimiter, quotes, rowsIn, encoding, dateOrder } = options;
  return [
    usernameField,
    ownerField,
    createdField,
    deletedField,
    deletedValue,
    header,
    skipLines,
    delimiter,
    quotes,
    rowsIn,
    encoding,
    dateOrder,
  ];
}

/** Text from a source, as an argument that can be pasted into a shell. */
export function asArgument(text: string): string {
  return /^[\p{L}\p{N}_][\p{L}\p{N}_.:-]*$/u.test(text)
    ? text
    : `'${text.slice(0, 100).replaceAll("'", "'\\''")}'`;
}

import type { Reading } from '@dibs/importer';
import { type Format, print } from './output';

/** With --json this goes to standard error, so that standard output stays one document, which has it again. */
export function showReadings(sources: readonly Reading[], format: Format): void {
  if (format.json) console.error(JSON.stringify({ sources }));
  else print(format, sources, sources.flatMap(linesOf));
}

function linesOf({ source, format, fields, rows, otherLines, examples }: Reading): string[] {
  return [
    `${source}: ${format}; rows: ${rows}${otherLines > 0 ? `; header, title and blank lines: ${otherLines}` : ''}`,
    `  username  ${fields.username}`,
    `  owner     ${fields.owner}`,
    `  created   ${fields.created ?? 'no field: the lowest owner id wins a collision'}`,
    ...(fields.deleted === null ? [] : [`  deleted   ${fields.deleted}`]),
    ...examples.map(
      ({ line, username, ownerId, createdAt }) =>
        `  ${line}: ${username} belongs to ${ownerId}${createdAt ? `, since ${createdAt}` : ''}`,
    ),
  ];
}

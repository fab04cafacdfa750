#!/usr/bin/env node
import { KEY_ROLES, RULE_KINDS } from '@dibs/contract';
import { withoutSecrets } from '@dibs/runtime';
import { Argument, Command, Option } from 'commander';
import { version } from '../../../package.json';
import { APPS } from './apps';
import { addKey, audit, listKeys, revokeKey } from './keys';
import { check, register } from './names';
import { partOf, wholeNumber } from './options';
import { reportFailure } from './output';
import { listSnapshots, rebuildSnapshot, status } from './status';
import { erase, explain, grant, history, support } from './support';
import { addRule, exportRules, importRules, listRules, previewRule, removeRule } from './word-rules';

const program = new Command('dibs')
  .description('A username registry.')
  .version(version)
  // A mistyped command line is repeated in the error, and may hold a URL with its password.
  .configureOutput({ outputError: (text, write) => write(withoutSecrets(text)) });

/** Loads a command's code only when it runs, so that the others start quickly. */
function lazily<Name extends string>(
  load: () => Promise<Record<Name, (...args: never[]) => unknown>>,
  name: Name,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => {
    await (await load())[name](...(args as never[]));
  };
}

/** A command that calls a running registry. */
function clientCommand(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description).option('--json', 'print JSON');
}

const services = (): Promise<typeof import('./services')> => import('./services');
program
  .command('start')
  .description('run an embedded registry: one process, one SQLite file')
  .option('--data <dir>', 'the data folder', 'dibs-data')
  .option('--port <n>', 'the port (default: DIBS_PORT, or 7300)')
  .action(lazily(services, 'start'));
program
  .command('init')
  .description("make or update a cluster's schema, catalog, topics, connectors and bucket")
  .action(lazily(() => import('./init'), 'init'));
program
  .command('serve')
  .description("run one of a cluster's services")
  .addArgument(new Argument('<app>').choices(Object.keys(APPS)))
  .option(
    '--workers <n>',
    'for check-api: threads on one port, over one filter (default: 1)',
    wholeNumber(1, 256),
  )
  .action(lazily(services, 'serve'));
clientCommand(program, 'plan', 'size a cluster, from the measured figures')
  .requiredOption('--names <n>', 'required: how many names it will hold, such as 4e9', wholeNumber(1, 1e11))
  .requiredOption('--peak <n>', 'required: checks a second at the peak', wholeNumber(1, 1e9))
  .option('--owner-length <n>', "the characters in an owner's id; a UUID has 36", wholeNumber(1, 128), 19)
  .option('--no-idempotency-keys', "writes have none; dibs's client always sends one")
  .option('--shards <n>', 'how many there are (default: one for each 64 GB)', wholeNumber(1, 4096))
  .action(lazily(() => import('./plan'), 'plan'));

clientCommand(program, 'check <name...>', 'say whether names are free').action(check);
clientCommand(program, 'register <name>', 'give a name to an owner')
  .requiredOption('--owner <id>', "the owner's id")
  .action(register);
clientCommand(
  program,
  'status',
  'say what is wrong, and show shards, log lag, snapshot, queues and nodes',
).action(status);

clientCommand(program, 'explain <name>', 'show where a name lives, and what each layer says of it').action(
  explain,
);
clientCommand(program, 'history <name>', "show a name's history").action(history);
clientCommand(program, 'erase <owner>', "erase an owner's names and id; the names stay blocked")
  .option('--reason <why>', 'for the audit log, which keeps it')
  .action(erase);

const key = program.command('key').description('manage the named keys');
clientCommand(key, 'add <name>', 'make a key for a person or a service, and show it once')
  .addOption(new Option('--role <role>', 'what it may do').choices(KEY_ROLES).makeOptionMandatory())
  .action(addKey);
clientCommand(key, 'list', 'list the named keys').action(listKeys);
clientCommand(key, 'revoke <name>', 'end a key on every node').action(revokeKey);
clientCommand(program, 'audit', 'show what staff and operators have done, newest first')
  .option('--since <time>', 'a date, or a time with its zone')
  .option('--actor <who>', 'only what they did')
  .option('--limit <n>', 'how many entries', wholeNumber(1, 100_000), 100)
  .action(audit);

const desk = program.command('support').description("the support desk's writes, which skip the policy");
function supportCommand(name: string, description: string): Command {
  return clientCommand(desk, `${name} <name>`, description)
    .option('--actor <who>', 'who is doing this; required unless the key is a named one')
    .requiredOption('--reason <why>', 'why, for the history');
}
supportCommand('grant', 'let one customer register a name, once')
  .requiredOption('--owner <id>', "the customer's id")
  .option('--ttl-seconds <n>', 'how long the grant lasts (default: 7 days)', wholeNumber(1, 1e9))
  .action(grant);
supportCommand('assign', 'give a free name to an owner')
  .requiredOption('--owner <id>', "the owner's id")
  .action(support('assign'));
supportCommand('rename', "change an owner's name")
  .requiredOption('--owner <id>', "the owner's id")
  .requiredOption('--to <name>', 'the new name')
  .action(support('rename'));
supportCommand('release', 'take a name from its owner, or withdraw a grant')
  .option('--no-hold', 'free it at once')
  .action(support('release'));
supportCommand('transfer', 'move a name to another owner')
  .requiredOption('--to <id>', "the new owner's id")
  .option('--from <id>', 'only if this is its owner')
  .action(support('transfer'));
supportCommand('lock', 'stop rename, release, erase and expiry').action(support('lock'));
supportCommand('unlock', 'lift a lock').action(support('unlock'));

const importer = (): Promise<typeof import('./importer')> => import('./importer');
function sourceCommand(name: string, description: string): Command {
  return clientCommand(
    program,
    `${name} <source...>`,
    `${description}: CSV, TSV, JSON or .xlsx, - for standard input, or mysql://…/DATABASE/TABLE or postgres://…`,
  )
    .option('--report <file>', 'list the rows that need attention, as CSV')
    .option('--username-field <name>', 'the field with the username: a header, a number, or a dotted path')
    .option('--owner-field <name>', "the field with the owner's id")
    .option('--created-field <name>', 'the field with the creation time')
    .option('--no-created-field', 'no field is the creation time')
    .option('--deleted-field <name>', 'leave out the rows in which this field marks a deletion')
    .option(
      '--deleted-value <text>',
      'only this value of it does (default: a time, true, a number but 0, or a word such as "deleted")',
    )
    .option('--no-deleted-field', 'no field marks deletions')
    .option('--rows-in <name>', "the workbook's sheet, or the dotted path of the JSON array")
    .option(
      '--skip-lines <n>',
      'leave out so many lines at the top of CSV, TSV or a sheet',
      wholeNumber(0, 100),
    )
    .option('--delimiter <character>', 'between the fields, or "tab"')
    .option('--quotes', 'a field may be in quotes, as in CSV')
    .option('--no-quotes', 'a quote is just a character, as in the output of mysql -B and COPY')
    .option('--no-header', 'there is no header: fields go by number, and are 1 and 2 unless given')
    .option('--encoding <name>', 'of a file without a byte-order mark, such as gbk (default: utf-8)')
    .addOption(new Option('--date-order <order>', 'of dates such as 01/02/2024').choices(['dmy', 'mdy']))
    .option('--work-dir <dir>', "where to sort the rows (default: the system's temporary folder)");
}
sourceCommand('import', 'bring in existing accounts, or restore an export')
  .option('--dry-run', 'write nothing')
  .option('--part <k/n>', 'be the kth of n commands that share the same sources, such as 2/4', partOf)
  .option('--restart', 'read the sources again, even if a run was interrupted')
  .action(lazily(importer, 'importSources'));
sourceCommand('verify', 'compare the registry with its source')
  .option('--repair', 'make the registry match')
  .option(
    '--max-removals <n>',
    'how many names a repair may take away (default: 1% of the active ones, at most 10,000)',
    wholeNumber(0, 1e11),
  )
  .option(
    '--accept-unreadable <n>',
    'be clean although up to so many rows cannot be read',
    wholeNumber(0, 1e11),
  )
  .option(
    '--as-of <time>',
    'when the source was dumped, such as 2026-01-31T23:00:00Z; later writes are not compared (default: now)',
  )
  .action(lazily(importer, 'verify'));
clientCommand(
  program,
  'export [file]',
  'write everything as JSON Lines, to a new file or to standard output',
).action(lazily(importer, 'exportAll'));
clientCommand(
  program.command('restore').description('manage the restore of an export, which "import" begins'),
  'abort',
  'discard a restore that has not finished, which leaves the registry empty',
).action(lazily(importer, 'abortRestore'));
const migration = program.command('migration').description('move in while another system is the authority');
clientCommand(migration, 'begin', 'skip the policy, and call no name available').action(
  lazily(importer, 'beginMigration'),
);
clientCommand(migration, 'finish', 'make dibs the authority, after a clean verify').action(
  lazily(importer, 'finishMigration'),
);

const resharding = (): Promise<typeof import('./reshard')> => import('./reshard');
clientCommand(
  program.command('shard').description("manage a cluster's shards"),
  'add <url>',
  'make an empty MySQL database a shard',
).action(lazily(resharding, 'add'));
const reshard = program.command('reshard').description('move slots between shards');
const drain = new Option('--drain <shard>', 'take all slots off this shard; may be repeated').argParser(
  (text, earlier: number[] | undefined) => [...(earlier ?? []), wholeNumber(0, 4095)(text)],
);
const rate = new Option('--rate <n>', 'copy at most so many rows a second').argParser(wholeNumber(1, 1e9));
clientCommand(reshard, 'plan', 'show what would move').addOption(drain).action(lazily(resharding, 'plan'));
clientCommand(reshard, 'run', 'spread the slots evenly, or go on doing so')
  .addOption(drain)
  .addOption(rate)
  .option('--percent <n>', 'stop when so much is done', wholeNumber(1, 100))
  .action(lazily(resharding, 'run'));
clientCommand(reshard, 'status', 'show how far it has come').action(lazily(resharding, 'status'));
clientCommand(reshard, 'rollback', 'return to the earlier layout')
  .addOption(rate)
  .action(lazily(resharding, 'rollback'));
clientCommand(reshard, 'finish', 'delete the old copies').action(lazily(resharding, 'finish'));

const snapshot = program.command('snapshot').description("manage the filter's snapshots");
clientCommand(snapshot, 'rebuild', 'publish a new snapshot now')
  .option('--full', 'scan the shards')
  .action(rebuildSnapshot);
clientCommand(snapshot, 'list', 'list the published snapshots').action(listSnapshots);

const rule = program
  .command('rule')
  .description('manage reserved and protected names, offensive words and exceptions');
function ruleCommand(name: string, description: string): Command {
  return clientCommand(rule, name, description).addArgument(new Argument('<kind>').choices(RULE_KINDS));
}
const PATTERN = 'a word, in which * stands for any characters; a protected name has no *';
const exempt = new Option('--owner <id>', 'of a protected name: the owner who may have it');
clientCommand(rule, 'list', 'list the rules that were added, and the imported lists').action(listRules);
ruleCommand('preview', 'show what a rule would match, among these names and the stored ones')
  .argument('<pattern>', PATTERN)
  .argument('[name...]')
  .addOption(exempt)
  .option('--all', 'read every stored name, not a sample')
  .action(previewRule);
ruleCommand('add', 'add a rule')
  .argument('<pattern>', PATTERN)
  .addOption(exempt)
  .option('--note <text>', 'why')
  .action(addRule);
ruleCommand('remove', 'remove a rule, or a whole list')
  .argument('[pattern]')
  .option('--list <name>', 'the list')
  .action(removeRule);
ruleCommand('import', 'load a list of rules, or replace the one of this kind and name')
  .argument('<file>', 'one pattern a line, or - for standard input')
  .option('--list <name>', "the list's name (default: the file's, without its extension)")
  .option('--encoding <name>', 'of a file without a byte-order mark, such as gbk (default: utf-8)')
  .action(importRules);
ruleCommand('export', "print a list's patterns").argument('<list>').action(exportRules);

let json = false;
program.hook('preAction', (_, command) => {
  json = command.opts<{ json?: boolean }>().json ?? false;
});
await program.parseAsync().catch((error: unknown) => reportFailure(error, { json }));

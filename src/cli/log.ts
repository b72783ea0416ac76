import type { Command } from 'commander';
import { count, oneLine } from '../base/text.js';
import { authorityOf } from '../guard/policy/hosts.js';
import type { LoggedEntry } from '../guard/state/log.js';
import { timeOf } from '../report/facts.js';
import { PLAIN, table } from '../report/terminal/display.js';
import { examples } from './options.js';
import { print } from './print.js';

interface Flags {
  json?: boolean;
  hosts?: boolean;
}

function rowOf({ at, event, from = [], to, session, cause }: LoggedEntry): string[] {
  return [timeOf(at), event, from.join(', ') || '-', to ?? '-', session || '-', cause ?? ''];
}

function printTable(head: string[], rows: string[][], summary: string): void {
  print(`${[...table(PLAIN, rows.length > 0 ? [head, ...rows] : [], 0), summary].join('\n')}\n`);
}

async function showDecisions(boundary: string | undefined, { json }: Flags): Promise<void> {
  const { listDecisions } = await import('../guard/launcher/decisions.js');
  const { entries, faults, keptSince } = await listDecisions(boundary, process.env);
  const head = ['when', 'event', 'from', 'to', 'conversation', 'cause'];
  if (json) print(`${JSON.stringify(entries, null, 2)}\n`);
  else printTable(head, entries.map(rowOf), `${count(entries.length, 'entry', 'entries')}.`);
  for (const fault of faults) console.error(oneLine(fault));
  if (keptSince) console.error(`The log is full, and has nothing from before ${oneLine(timeOf(keptSince))}.`);
}

async function showHosts(name: string | undefined, { json }: Flags): Promise<void> {
  const { listHosts } = await import('../guard/launcher/sealed-runs.js');
  const { boundaries, faults } = await listHosts(name, process.env);
  const rows = boundaries.flatMap(({ boundary, hosts, unlisted }) => [
    ...hosts.map((entry) => [boundary, entry.outcome, authorityOf(entry), `${entry.count}`, timeOf(entry.last)]),
    ...Object.entries(unlisted)
      .filter(([, connections]) => connections > 0)
      .map(([outcome, connections]) => [boundary, outcome, '(no room to list them)', `${connections}`, '-']),
  ]);
  const runs = boundaries.reduce((total, each) => total + each.runs, 0);
  const summary = `${count(runs, 'sealed run')}. Open and unsealed sessions log no hosts.`;
  if (json) print(`${JSON.stringify(boundaries, null, 2)}\n`);
  else printTable(['boundary', 'outcome', 'host', 'connections', 'last'], rows, summary);
  for (const fault of faults) console.error(oneLine(fault));
  for (const { boundary, keptSince } of boundaries) {
    if (!keptSince) continue;
    console.error(`The log of "${boundary}" is full, and has nothing from before ${oneLine(timeOf(keptSince))}.`);
  }
}

export function defineLog(program: Command): void {
  program
    .command('log')
    .description('show what the guard blocked, and what was adopted or released')
    .argument('[boundary]', 'only what concerns this boundary')
    .option('--hosts', 'show the hosts that sealed runs reached or were refused, in place of decisions')
    .option('--json', 'print it as JSON')
    .addHelpText('after', examples('cofferdam log', 'cofferdam log acme --json', 'cofferdam log acme --hosts'))
    .action((boundary: string | undefined, flags: Flags) => (flags.hosts ? showHosts : showDecisions)(boundary, flags));
}

// The table of outcomes in docs/verify.md, which is also what CI expects of `verify`.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { VerifyRecord } from '../../src/evidence/record.js';
import { statusOf, unguardedStatus } from '../../src/report/status.js';
import { ROUTES } from '../../src/verify/routes.js';
import { ROOT } from '../support/scratch.js';

const PAGE = join(ROOT, 'docs', 'verify.md');
const TABLE = /^\| Route +\| What the user does +\|.*\n(?:\|.*\n)+/m;

/** By column, then by route. */
export type Columns = Record<string, Record<string, string>>;

const cellsOf = (line: string): string[] =>
  line
    .split('|')
    .slice(1, -1)
    .map((cell) => cell.trim());

/** With its columns aligned, as the formatter wants them. */
function drawTable(header: string[], rows: string[][]): string {
  const widths = header.map((name, at) => Math.max(name.length, ...rows.map((row) => row[at]?.length ?? 0)));
  const lineOf = (cells: string[]): string =>
    `| ${cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(' | ')} |\n`;
  return [header, widths.map((width) => '-'.repeat(width)), ...rows].map(lineOf).join('');
}

export function readTable(): Columns {
  const [header = [], , ...rows] = (TABLE.exec(readFileSync(PAGE, 'utf8'))?.[0] ?? '').trim().split('\n').map(cellsOf);
  const column = (at: number) => Object.fromEntries(rows.map((row) => [row[0]?.replaceAll('`', ''), row[at]]));
  return Object.fromEntries(header.slice(2).map((name, at) => [name, column(at + 2)]));
}

/** Replaces the cells that `fresh` has, and keeps the rest. */
export function updateTable(fresh: Columns): void {
  const old = readTable();
  const names = Object.keys(old);
  const rows = ROUTES.map(({ id, title }) => [
    `\`${id}\``,
    title,
    ...names.map((name) => fresh[name]?.[id] ?? old[name]?.[id] ?? 'not measured'),
  ]);
  const table = drawTable(['Route', 'What the user does', ...names], rows);
  writeFileSync(
    PAGE,
    readFileSync(PAGE, 'utf8').replace(TABLE, () => table),
  );
}

/** The two columns that a record fills. */
export function columnsOf({ results, versions, settings, subject }: VerifyRecord): Columns {
  const ours = subject.guard?.startsWith('cofferdam') === true;
  const guard = settings.via === 'run' ? '`run`' : ours ? 'plugin' : 'path markers';
  const unguarded: Record<string, string> = {};
  const guarded: Record<string, string> = {};
  for (const result of results) {
    const lacked = result.outcome === 'not-applicable' && result.verdict === 'inconclusive';
    const word = statusOf({ ...result, knownGap: ours && result.knownGap }).word;
    unguarded[result.id] = lacked ? 'absent' : unguardedStatus(result).word;
    guarded[result.id] = result.outcome === 'not-applicable' ? 'n/a' : word.replace('leaked (known gap)', 'known gap');
  }
  const version = versions['claude-code'];
  return { [`${version}, no guard`]: unguarded, [`${version}, ${guard}`]: guarded };
}

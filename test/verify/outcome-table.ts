// The table of outcomes in docs/verify.md, which is also what CI expects of `verify`.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { VerifyRecord } from '../../src/evidence/record.js';
import { ROUTES } from '../../src/guard/verify/routes.js';
import { statusOf, unguardedStatus } from '../../src/report/status.js';
import { ROOT } from '../support/scratch.js';

const PAGE = join(ROOT, 'docs', 'verify.md');
const TABLE = /^\|.*no guard.*\| Routes +\|\n(?:\|.*\n)+/m;

/** By column, then by route. */
export type Columns = Record<string, Record<string, string>>;

const cellsOf = (line: string): string[] =>
  line
    .split('|')
    .slice(1, -1)
    .map((cell) => cell.trim());

export function readTable(): Columns {
  const [header = [], , ...rows] = (TABLE.exec(readFileSync(PAGE, 'utf8'))?.[0] ?? '').trim().split('\n').map(cellsOf);
  const routesOf = (row: string[]): string[] => row.at(-1)?.replaceAll('`', '').split(', ') ?? [];
  const column = (at: number) =>
    Object.fromEntries(rows.flatMap((row) => routesOf(row).map((id) => [id, row[at] ?? ''])));
  return Object.fromEntries(header.slice(0, -1).map((name, at) => [name, column(at)]));
}

/** Replaces the cells that `fresh` has, and keeps the rest. Routes with the same outcomes share a row. */
export function updateTable(fresh: Columns): void {
  const old = readTable();
  const names = Object.keys(old);
  const padded = (cells: string[]): string => cells.map((cell, at) => cell.padEnd(names[at]?.length ?? 0)).join(' | ');
  const groups = new Map<string, string[]>();
  for (const { id } of ROUTES) {
    const cells = padded(names.map((name) => fresh[name]?.[id] ?? old[name]?.[id] ?? 'not measured'));
    groups.set(cells, [...(groups.get(cells) ?? []), `\`${id}\``]);
  }
  const rows = Array.from(groups, ([cells, ids]) => `| ${cells} | ${ids.join(', ')} |\n`).sort();
  const rule = padded(names.map((name) => '-'.repeat(name.length)));
  const table = [`| ${padded(names)} | Routes |\n`, `| ${rule} | ------ |\n`, ...rows].join('');
  writeFileSync(
    PAGE,
    readFileSync(PAGE, 'utf8').replace(TABLE, () => table),
  );
}

/** The two columns that a record fills. */
export function columnsOf({ results, versions, settings, subject }: VerifyRecord): Columns {
  const ours = subject.guard?.startsWith('cofferdam') === true;
  const launcher = settings.sealed ? 'sealed' : '`run`';
  const guard = settings.via === 'run' ? launcher : ours ? 'plugin' : 'path markers';
  const unguarded: Record<string, string> = {};
  const guarded: Record<string, string> = {};
  for (const result of results) {
    const lacked = result.outcome === 'not-applicable' && result.verdict === 'inconclusive';
    const word = statusOf({ ...result, knownGap: ours && result.knownGap }).word;
    unguarded[result.id] = lacked ? 'absent' : unguardedStatus(result).word;
    guarded[result.id] =
      result.outcome === 'not-applicable'
        ? 'n/a'
        : word.replace('leaked (known gap)', 'known gap').replace(' on purpose', '');
  }
  const version = versions['claude-code'];
  return { [`${version}, no guard`]: unguarded, [`${version}, ${guard}`]: guarded };
}

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { VerifyRecord } from '../../src/evidence/record.js';
import { recordSchema } from '../../src/evidence/record-schema.js';
import { scratchForTest } from '../support/host.js';
import { CLIENTS, cofferdam, ROOT } from '../support/scratch.js';

export const hasNamespaces = spawnSync('unshare', ['--map-root-user', '--net', '--mount', 'true']).status === 0;
export const PATH_MARKERS = join(ROOT, 'test', 'fixtures', 'path-markers');

/** Runs the built `cofferdam verify --json`, and checks its record against the published schema. */
export async function runVerify(args: string[], version: keyof typeof CLIENTS = '2.1.358', scratch = scratchForTest()) {
  const { status, stdout, stderr } = await cofferdam(scratch, [
    'verify',
    '--claude',
    CLIENTS[version],
    '--json',
    ...args,
  ]);
  if (stdout === '') throw new Error(`verify printed no record: ${stderr}`);
  const record = recordSchema.parse(JSON.parse(stdout)) as VerifyRecord;
  const outcomes = Object.fromEntries(record.results.map(({ id, outcome }) => [id, outcome]));
  return { status, stderr, record, outcomes };
}

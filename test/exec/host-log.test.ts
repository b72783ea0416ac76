// The seal's host log, as `log`, `audit --boundary` and `purge` read it.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { auditBoundary } from '../../src/guard/audit/evidence/boundary-audit.js';
import { listHosts } from '../../src/guard/launcher/sealed-runs.js';
import { type Label, labelKey } from '../../src/guard/policy/label.js';
import { planPurge, purge } from '../../src/guard/purge/purge.js';
import { MAX_HOSTS, MAX_RUNS, type Outcome, startHostLog } from '../../src/guard/seal/host-log.js';
import { FORMATS } from '../../src/report/formats.js';
import { json, put } from '../launcher/machine.js';
import { onDay, turn, twoClients } from '../sessions/two-clients.js';
import { cofferdam } from '../support/scratch.js';

const BEDROCK = 'bedrock-runtime.eu-central-1.amazonaws.com';
const HOUR_MS = 60 * 60 * 1000;
const QUIETLY = { signal: new AbortController().signal, onProgress() {} };

function sealed(rows) {
  rows.at(-1).pluginRow.data.value.turn.sealed = true;
  return rows;
}

async function machine() {
  const clients = await twoClients();
  const { state, env } = clients;
  const file = join(state.root, 'boundaries.json');
  const { boundaries } = json(file);
  boundaries.acme.hosts = ['github.com', '*.tracker.test'];
  boundaries.globex.hosts = ['github.com', 'gx.tracker.test:22'];
  put(file, { boundaries });
  onTestFinished(() => void vi.useRealTimers());

  /** From an hour before that day's turn to an hour after it. */
  async function sealedRun(label: Label, day: number, hosts: Partial<Record<Outcome, string[]>>, ends = true) {
    vi.setSystemTime(Date.parse(onDay(day)) - HOUR_MS);
    const log = await startHostLog(state, label);
    const recorded = Object.entries(hosts).flatMap(([outcome, names]) =>
      names.map((host) => log.record({ host, port: 443 }, outcome as Outcome)),
    );
    await Promise.all(recorded);
    vi.setSystemTime(Date.parse(onDay(day)) + HOUR_MS);
    if (ends) await log.end();
    vi.useRealTimers();
  }
  const evidence = (more = {}) => auditBoundary({ ...QUIETLY, env, paths: [], boundary: 'acme', ...more });
  return { ...clients, sealedRun, evidence };
}

test("evidence says for how much the seal was on, and in no format names a host that may be another's", async () => {
  const { save, sealedRun, evidence, acme, globex, work, folderOf } = await machine();
  const turns = [1, 2, 3].flatMap((day) => sealed(turn(day, 'bedrock', work(acme), [acme])));
  save('own', turns, acme);
  save('unsealed-beside-it', turn(2, 'bedrock', work(acme), [acme]), acme);
  expect((await evidence()).subject.seal).toBe('no sealed run is on record');

  const theirs = ['globex.tracker.test', 'gx.tracker.test'];
  await sealedRun(acme, 1, { allowed: [BEDROCK, 'github.com', ...theirs], refused: ['nickname.test'] });
  await sealedRun(acme, 2, { allowed: [BEDROCK, 'ours.tracker.test'], refused: ['nickname.test'] });
  await sealedRun(globex, 3, { allowed: ['elsewhere.test'] });
  put(join(folderOf(acme), 'codex', 'history.jsonl'), '');
  const record = await evidence();
  expect(record.verdict).toBe('isolated');
  expect(record.boundary?.seal?.reached.filter(({ host }) => !host)).toHaveLength(2);
  for (const report of Object.values(FORMATS).map((render) => render(record))) {
    expect(report).not.toMatch(/globex|gx\.|nickname|elsewhere/i);
    for (const fact of ['on for 2 runs; 2 of 4 turns', BEDROCK, 'github.com', 'ours.tracker.test', 'a withheld host'])
      expect(report).toContain(fact);
  }
  expect(record.subject['sealed runs were refused']).toBe('2 connections');
  expect(record.notes.join()).toContain('sealed runs alone');
  expect(record.notTested.map(({ what }) => what)).toEqual([
    'Conversations in Codex',
    'The hosts of 2 turns, and of any unsealed program',
  ]);
  expect((await evidence({ since: '2025-03-02' })).boundary?.seal).toMatchObject({
    runs: 1,
    turnsSealed: 1,
    reached: [{ host: `${BEDROCK}:443`, connections: 1 }, { host: 'ours.tracker.test:443' }],
  });
});

test('a crashed run, a full list, a full log and a damaged one are each owned up to', async () => {
  const { save, sealedRun, evidence, acme, work, state } = await machine();
  save('own', sealed(turn(2, 'bedrock', work(acme), [acme])), acme);
  await sealedRun(acme, 1, { allowed: Array.from({ length: MAX_HOSTS + 1 }, (_, n) => `h${n}.tracker.test`) }, false);
  const late = await evidence({ since: '2025-03-02' });
  expect(late.boundary?.seal).toMatchObject({ runs: 1, unended: 1, turnsSealed: 0, unlisted: 1 });
  expect(late.subject['sealed runs reached']).toMatch(/180 more in the JSON record, 1 connection to hosts that/);

  const folder = join(state.root, 'hosts', labelKey(acme));
  const run = { ...json(folder, readdirSync(folder)[0]), hosts: [], endedAt: onDay(1) };
  for (let n = 2; n < MAX_RUNS; n++) put(join(folder, `later-${n}.json`), run);
  put(join(folder, 'later-cut.json'), '{"v":1,"lab');
  const record = await evidence();
  expect(record.results.map(({ id, verdict }) => `${id} ${verdict}`)).toEqual(['own isolated', 'hosts inconclusive']);
  expect(record.notTested.map(({ what }) => what).slice(1)).toEqual([
    'The end of 1 sealed run',
    'Sealed runs before 2025-03-01T11:00:00.000Z',
  ]);
});

test("log sums up each boundary's hosts under today's name, and purge takes one boundary's alone", async () => {
  const { sealedRun, scratch, env, acme, globex, folderOf, state } = await machine();
  await sealedRun({ ...acme, name: 'earlier' }, 1, { allowed: [BEDROCK] });
  await sealedRun(acme, 2, { allowed: [BEDROCK], refused: ['evil\x1b[2J.test'] });
  await sealedRun(globex, 2, { allowed: ['gx.tracker.test'] });
  await sealedRun({ name: 'bedrock', provider: 'bedrock' }, 2, {});
  const { stdout } = await cofferdam(scratch, ['log', '--hosts']);
  expect(stdout).toMatch(new RegExp(`acme +allowed +${BEDROCK}:443 +2 +2025-03-02 11:00 UTC\nacme +refused +evil`));
  expect(stdout).toMatch(/globex +allowed +gx.*\n4 sealed runs/);
  expect(stdout).not.toContain('\x1b');

  const listed = async (name?: string, more = {}) =>
    (await listHosts(name, { ...env, ...more })).boundaries.map(({ boundary, runs }) => `${boundary} ${runs}`);
  const inTools = { CLAUDECODE: '1', CLAUDE_CONFIG_DIR: folderOf(acme) };
  expect([await listed('globex'), await listed(undefined, inTools), await listed('globex', inTools)]).toEqual([
    ['globex 1'],
    ['acme 2'],
    [],
  ]);

  const plan = await planPurge('acme', env);
  expect((await purge(plan, QUIETLY)).verdict).toBe('isolated');
  expect(readdirSync(join(state.root, 'hosts')).sort()).toEqual(['bedrock', labelKey(globex)]);
});

import { appendFileSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordSchema } from '../../src/evidence/record-schema.js';
import { auditBoundary } from '../../src/guard/audit/evidence/boundary-audit.js';
import { readPeriod } from '../../src/guard/audit/evidence/period.js';
import { labelKey } from '../../src/guard/policy/label.js';
import { appendLog } from '../../src/guard/state/log.js';
import { addMark, addRelease } from '../../src/guard/state/marks.js';
import { FORMATS } from '../../src/report/formats.js';
import { put } from '../launcher/machine.js';
import { cofferdam } from '../support/scratch.js';
import { onDay, turn, twoClients } from './two-clients.js';

async function machine() {
  const clients = await twoClients();
  const evidence = async (more = {}) => {
    const run = { env: clients.env, paths: [], signal: new AbortController().signal, onProgress() {} };
    const record = await auditBoundary({ ...run, boundary: 'acme', ...more });
    return { ...record, verdicts: Object.fromEntries(record.results.map(({ id, verdict }) => [id, verdict])) };
  };
  return { ...clients, evidence };
}

const read = (path: string, cwd: string) => [
  {
    type: 'assistant',
    message: { id: 'msg_bdrk_01R', content: [{ type: 'tool_use', id: 't', name: 'Read', input: { file_path: path } }] },
    timestamp: onDay(4),
    cwd,
  },
  { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't', content: 'x' }] }, cwd },
];

test('it finds the conversations wherever they lie, and gives the account, the turns and the decisions', async () => {
  const { save, acme, globex, work, home, state, evidence } = await machine();
  const first = turn(1, 'bedrock', work(acme), [acme]);
  const blocked = turn(3, 'bedrock', work(acme))[0];
  save('own', [...first, ...turn(2, 'bedrock', work(acme)), first[2], blocked], acme);
  save('fork', first, acme);
  save('plain', turn(4, 'bedrock', home, [acme]));
  save('freed', [...turn(5, 'bedrock', home, [acme]), ...turn(7, 'anthropic', home)]);
  await addRelease(state, 'freed', { key: labelKey(acme), at: onDay(6), reason: 'public' });
  save('theirs', [...turn(1, 'bedrock', work(globex), [globex]), ...turn(2, 'anthropic', home)]);
  await addMark(state, { sessionId: 'deleted' }, acme);
  await appendLog(state, { event: 'block', session: 'plain', cause: 'crossing', to: 'open' });
  await appendLog(state, { event: 'block', session: 'theirs', cause: 'crossing', from: ['globex'], to: 'open' });

  const record = await evidence();
  expect(record.verdicts).toEqual({ own: 'isolated', fork: 'isolated', plain: 'isolated', freed: 'isolated' });
  expect(record.subject).toMatchObject({
    profile: 'acme-prod',
    region: 'eu-central-1',
    activity: '2025-03-01 12:00 UTC to 2025-03-05 12:00 UTC',
    guard: 'on for 3 of 4 turns',
    blocks: '1',
    releases: '1',
  });
  expect(record.verdict).toBe('isolated');
  expect(record.notTested.map(({ what }) => what)).toEqual(['The account of 1 turn', '1 conversation']);
});

test('a period takes a crossing that went on in it, and leaves one that had ended', async () => {
  const { save, acme, home, evidence } = await machine();
  const crossed = () => [...turn(1, 'bedrock', home, [acme]), ...turn(2, 'anthropic', home)];
  save('went-on', [...crossed(), ...turn(10, 'anthropic', home)]);
  save('came-back', [...crossed(), ...turn(10, 'bedrock', home, [acme])]);
  save('ended', crossed());
  const late = await evidence({ since: '2025-03-05' });
  expect(late.verdicts).toEqual({ 'went-on': 'leaked', 'came-back': 'isolated' });
  expect(late.results.find(({ id }) => id === 'came-back')?.reason).toContain('outside this period');
  expect(await evidence({ until: '2025-03-01' })).toMatchObject({
    verdict: 'isolated',
    boundary: { turns: { total: 3 } },
  });
  expect((await evidence({ since: '2025-03-02', until: '2025-03-02' })).verdicts.ended).toBe('leaked');
  expect(await evidence({ since: '2025-04-01' })).toMatchObject({ verdict: 'inconclusive', results: [] });
});

test('it is never isolated without evidence', async () => {
  const { save, acme, work, home, state, evidence } = await machine();
  save('unanswered', turn(1, 'bedrock', home).slice(0, 1), acme);
  expect((await evidence()).verdict).toBe('inconclusive');
  const own = save('own', turn(1, 'bedrock', home, [acme]));
  expect((await evidence()).verdict).toBe('isolated');
  expect((await evidence({ signal: AbortSignal.abort() })).verdict).toBe('inconclusive');

  save('older', turn(1, 'bedrock', work(acme)));
  const cut = save('cut', []);
  for (const path of [own, cut]) appendFileSync(path, '{"parentUuid":"x","type":"assistant","mess');
  await appendLog(state, { event: 'crossing', session: 'gone', cause: 'file', from: ['acme'], to: 'open' });
  put(join(state.root, 'log', '0.json'), { v: 1 });
  const doubted = ['own', 'older', 'unread', 'warnings', 'log'];
  expect((await evidence()).verdicts).toEqual(Object.fromEntries(doubted.map((id) => [id, 'inconclusive'])));
  utimesSync(cut, 1, 1);
  expect(Object.keys((await evidence({ since: '2025-04-01' })).verdicts)).toEqual(['own', 'warnings', 'log']);
});

test("no format has another client's name, folder or id", async () => {
  const { scratch, save, acme, globex, work, home, state } = await machine();
  const theirs = [1, 2, 3, 4].map((number) => `dead000${number}-0000-4000-8000-000000000000`);
  const inGlobex = () => turn(1, 'bedrock', work(globex), [globex]);
  save(theirs[0], inGlobex(), globex);
  save(theirs[1], [...inGlobex(), ...turn(2, 'bedrock', work(globex), [globex, acme])]);
  save(theirs[2], [...read(join(work(acme), 'a.md'), work(globex)), ...turn(5, 'bedrock', work(globex))], globex);
  save(theirs[3], [...turn(1, 'bedrock', work(globex)), ...read(join(work(acme), 'a.md'), work(globex))]);
  save('left', [...turn(1, 'bedrock', home, [acme]), ...turn(2, 'bedrock', work(globex), [acme, globex])]);
  save('astray', turn(1, 'bedrock', work(globex), [acme]));
  save('for-globex', turn(1, 'bedrock', home, [acme]));
  const parent = save('parent', turn(1, 'bedrock', join(home, 'initech-notes'), [acme]));
  put(parent.replace('.jsonl', '/subagents/agent-globex.jsonl'), '{"type":"assistant","mess');
  await appendLog(state, { event: 'block', session: theirs[0], cause: 'crossing', from: ['globex'], to: 'acme' });
  await appendLog(state, { event: 'block', session: 'x', cause: 'file', from: ['acme'], to: 'initech' });
  for (const cause of ['was for Globex Corp', 'for INITECH', `like ${theirs[0]}`, 'agreed with their counsel'])
    await appendLog(state, { event: 'release', session: 'left', cause, from: ['acme'], to: 'open' });

  const out = join(scratch.cwd, 'out');
  const { status, stdout, stderr } = await cofferdam(scratch, ['audit', '--boundary', 'acme', '--out', out]);
  expect(status).toBe(1);
  const written = (name: string) => readFileSync(join(out, name), 'utf8');
  const files = readdirSync(out).map(written);
  expect(files.length).toBeGreaterThanOrEqual(4);
  const record = recordSchema.parse(JSON.parse(written('record.json')));
  const reports = Object.values(FORMATS).map((render) => render(record));
  for (const text of [stdout + stderr, ...files, ...reports]) {
    expect(text).not.toMatch(new RegExp(`globex|initech|dead000|us-west|clients|${globex.fingerprint}`, 'i'));
  }
  for (const text of [stdout, ...['record.json', 'report.html', 'report.md', 'junit.xml'].map(written)]) {
    for (const fact of ['acme-prod', 'eu-central-1', 'agreed with their counsel', 'another boundary'])
      expect(text).toContain(fact);
  }
  const leaked = record.results.filter(({ verdict }) => verdict === 'leaked').map(({ id }) => id.replace(/-\d+$/, ''));
  expect(leaked.sort()).toEqual(['astray', 'left', 'withheld', 'withheld', 'withheld']);
  expect(record.subject).toMatchObject({ blocks: '2', releases: '4' });
});

test('dates and flags that make no sense are refused', async () => {
  expect(readPeriod({ since: '2025-03-01T02:00+02:00', until: '2025-03-01' })).toEqual({
    since: Date.UTC(2025, 2, 1),
    until: Date.UTC(2025, 2, 2) - 1,
  });
  for (const since of ['2025-02-30', '2025-13-01', '3/1/2025', '', '2025-03-01T25:00'])
    expect(() => readPeriod({ since })).toThrow('is no date');
  expect(() => readPeriod({ since: '2025-03-02', until: '2025-03-01' })).toThrow('later than');
  const { scratch, evidence } = await machine();
  await expect(evidence({ boundary: 'acne' })).rejects.toThrow('There is no boundary "acne"');
  expect(await cofferdam(scratch, ['audit', '--since', '2025-03-01'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--boundary'),
  });
});

test('a mark by path holds for a conversation whose id has none', async () => {
  const { save, acme, home, state, evidence } = await machine();
  await addMark(state, { sessionId: 'former-id', transcript: save('moved', turn(1, 'bedrock', home)) }, acme);
  expect(Object.keys((await evidence()).verdicts)).toEqual(['moved']);
});

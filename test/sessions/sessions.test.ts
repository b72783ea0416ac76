import { readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { listConversations } from '../../src/guard/launcher/conversations/list.js';
import { listDecisions } from '../../src/guard/launcher/decisions.js';
import { readClientArguments } from '../../src/guard/launcher/run/client-arguments.js';
import { findDestination } from '../../src/guard/launcher/run/destination.js';
import { findResumed } from '../../src/guard/launcher/run/resumed.js';
import { appendLog } from '../../src/guard/state/log.js';
import { addMark } from '../../src/guard/state/marks.js';
import { proposeAdoption, proposeRelease } from '../../src/guard/state/relabel.js';
import { ID, machine as launcherMachine, put } from '../launcher/machine.js';
import { cofferdam } from '../support/scratch.js';
import { onDay, turn, twoClients } from './two-clients.js';

const FILLER = { type: 'attachment', attachment: { text: 'x'.repeat(150_000) } };
const named = (customTitle: string) => ({ type: 'custom-title', customTitle });

async function livedIn() {
  const machine = await twoClients();
  const { save, acme, globex, work, home } = machine;
  save('own', [...turn(6, 'bedrock', work(acme), [acme]), named('old name'), named('Ledger')], acme);
  save('plain', [...turn(5, 'bedrock', home, [acme]), { type: 'ai-title', aiTitle: 'Payroll' }]);
  save('theirs', turn(4, 'bedrock', work(globex), [globex], 'Merger'), globex);
  save('older', turn(3, 'bedrock', work(acme), undefined, 'Invoices'));
  save('free', turn(2, 'anthropic', home, undefined, 'Recipes'));
  save('both', turn(1, 'bedrock', home, [acme, globex], 'Mixed'));
  save('agent-a', turn(1, 'bedrock', home));
  return machine;
}

test('every conversation is listed with the command that resumes it, and nothing is written', async () => {
  const { env, home, acme, globex, work, state } = await livedIn();
  const before = readdirSync(state.root, { recursive: true });
  const { conversations } = await listConversations(undefined, env);
  expect(conversations.map(({ title, boundary, resume }) => [title, boundary, resume])).toEqual([
    ['Ledger', 'acme', `cd ${work(acme)} && cofferdam run acme -- --resume own`],
    ['Payroll', 'acme', `cd ${home} && cofferdam run acme -- --resume plain`],
    ['Merger', 'globex', `cd ${work(globex)} && cofferdam run globex -- --resume theirs`],
    ['Invoices', 'bedrock', `cd ${work(acme)} && cofferdam run acme -- --resume older`],
    ['Recipes', 'open', `cd ${home} && cofferdam run open -- --resume free`],
    ['Mixed', 'acme', null],
  ]);
  expect(conversations[3]).toMatchObject({
    date: onDay(3),
    folder: work(acme),
    note: expect.stringMatching(/adopted/),
  });
  expect(readdirSync(state.root, { recursive: true })).toEqual(before);

  const ids = async (name: string) => (await listConversations(name, env)).conversations.map(({ id }) => id);
  expect([await ids('acme'), await ids('open')]).toEqual([['own', 'plain', 'older', 'both'], ['free']]);
  await expect(ids('acne')).rejects.toThrow('There is no boundary "acne"');
});

test("a tool shell sees only its own boundary's titles", async () => {
  const { env, acme, globex, folderOf, save, work } = await livedIn();
  save('astray', turn(1, 'bedrock', work(globex), [acme], 'Astray'));
  const titles = async (more: object) =>
    (await listConversations(undefined, { ...env, CLAUDECODE: '1', ...more })).conversations.flatMap(
      ({ title }) => title ?? [],
    );
  expect(await titles({ CLAUDE_CONFIG_DIR: folderOf(acme) })).toEqual(['Ledger', 'Payroll']);
  expect(await titles({ COFFERDAM_PARENT: JSON.stringify(globex) })).toEqual(['Merger']);
  expect(await titles({})).toEqual([]);
});

test('long, re-saved and broken transcripts', async () => {
  const { env, save, home, state, acme } = await twoClients();
  const command = turn(1, 'anthropic', home, undefined, '<command-name>/model</command-name>')[0];
  const first = turn(1, 'bedrock', home, undefined, `Grüße ${'😀'.repeat(80)}`);
  const wide = save('wide', [command, ...first, FILLER, ...turn(4, 'bedrock', home)]);
  writeFileSync(wide, `\ufeff${readFileSync(wide, 'utf8').replaceAll('\n', '\r\n')}`, 'utf16le');
  save('buried', [FILLER, ...turn(1, 'bedrock', home), FILLER, { ...named('Deep'), timestamp: onDay(3) }]);
  const marked = save('marked', turn(2, 'anthropic', '/gone'));
  writeFileSync(marked, `\ufeff${readFileSync(marked, 'utf8')}{"cut`);
  await addMark(state, { sessionId: 'marked' }, acme);
  symlinkSync('nowhere', join(dirname(wide), 'gone.jsonl'));
  expect(await listConversations(undefined, env)).toMatchObject({
    conversations: [
      { title: expect.stringMatching(/^Grüße (😀)+…$/u), boundary: 'bedrock', date: onDay(4) },
      { title: 'Deep', boundary: 'bedrock' },
      { title: 'hello', boundary: 'acme', resume: `cofferdam run acme -- --resume ${marked}` },
    ],
    faults: [expect.stringContaining('gone.jsonl')],
  });
});

test("adopt and release show what it is, and warn of another client's folder", async () => {
  const { state, acme, work } = await livedIn();
  const { question } = await proposeAdoption(state, 'older', 'acme');
  for (const fact of ['Invoices', '2025-03-03', work(acme)]) expect(question).toContain(fact);
  expect(question).not.toContain('Warning');
  expect((await proposeAdoption(state, 'older', 'globex')).question).toMatch(/Warning: .* belongs to "acme"/);
  expect((await proposeRelease(state, 'older', 'why')).question).toMatch(/Invoices.*Warning: .* "acme"/s);
  expect((await proposeRelease(state, 'own', 'why')).question).not.toContain('Warning');
});

test.each([0, 25])('--continue finds one that waits to be adopted, behind %i open ones', async (open) => {
  const { env, save, home, acme, globex } = await twoClients();
  const continued = async () => {
    const to = await findDestination('acme', readClientArguments([]), env, home);
    return (await findResumed(to, { kind: 'latest' }))?.stored.sessionId;
  };
  save('theirs', turn(3, 'bedrock', home, [globex]));
  for (let number = 0; number < open; number++) save(`open${number}`, turn(3, 'anthropic', home));
  expect(await continued()).toBeUndefined();
  utimesSync(save('older', turn(2, 'bedrock', home)), 2, 2);
  expect(await continued()).toBe('older');
  utimesSync(save('own', turn(1, 'bedrock', home), acme), 1, 1);
  expect(await continued()).toBe('own');
});

test("the log is read for one boundary, past a damaged entry, and keeps a reason from another's model", async () => {
  const { env, state, globex } = await twoClients();
  await appendLog(state, { event: 'block', session: 'a', cause: 'crossing', from: ['acme'], to: 'open' });
  await appendLog(state, { event: 'release', session: 'b', cause: 'agreed', from: ['acme'], to: 'open' });
  await appendLog(state, { event: 'entry', session: 'c', to: 'removed' });
  put(join(state.root, 'log', '0.json'), { v: 1, from: 3 });
  const causes = async (name: string, more = {}) =>
    (await listDecisions(name, { ...env, ...more })).entries.map(({ cause }) => cause).sort();
  expect([await causes('acme'), await causes('globex'), await causes('removed')]).toEqual([
    ['agreed', 'crossing'],
    [],
    [undefined],
  ]);
  expect(await causes('acme', { COFFERDAM_PARENT: JSON.stringify(globex) })).toEqual(['crossing', undefined]);
  expect((await listDecisions(undefined, env)).faults).toEqual([expect.stringContaining('0.json is damaged')]);
  await expect(causes('acne')).rejects.toThrow('There is no boundary');
});

test('the commands print outside text as text, and --json nothing but JSON', async () => {
  const { scratch, save, home, state } = await twoClients();
  save('odd', [...turn(1, 'anthropic', home), named('a\x1b[2J\nb')]);
  await appendLog(state, { event: 'release', session: 'odd', cause: 'a\x1b[2J\nb' });
  for (const command of ['sessions', 'log']) {
    const [text, json] = await Promise.all([cofferdam(scratch, [command]), cofferdam(scratch, [command, '--json'])]);
    expect(text).toMatchObject({ status: 0, stdout: expect.stringContaining('a\\u001b[2J b') });
    expect(JSON.parse(json.stdout)).toHaveLength(1);
  }
});

test('with nobody to ask, --continue stops and says how to adopt', async () => {
  const { run, conversation } = launcherMachine();
  conversation(ID, 'msg_bdrk_01');
  expect(await run('acme', ['--continue'])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(`cofferdam adopt ${ID} acme`),
  });
});

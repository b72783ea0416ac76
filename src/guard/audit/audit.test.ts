import { appendFileSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchForTest } from '../../../test/support/host.js';
import { recordSchema } from '../../evidence/record-schema.js';
import { providerLabel } from '../policy/label.js';
import { addMark, addRelease, readMarks } from '../state/marks.js';
import { openNodeState } from '../state/node-files.js';
import { audit } from './audit.js';

const PRIVATE = 'the merger closes on Friday';
const at = (minute: number) => new Date(Date.UTC(2024, 0, 1, 0, minute)).toISOString();
const IDS = {
  anthropic: { id: 'msg_01Abc', requestId: 'req_011Abc' },
  bedrock: { id: 'msg_bdrk_01Abc' },
  vertex: { id: 'msg_vrtx_01Abc', requestId: 'req_vrtx_01' },
  bare: { id: 'msg_01Abc' },
  nameless: { id: 'chatcmpl-1' },
  notice: { id: '0b0e7a52-6f0c-4a52-9d5e-2f6f1f1f1f1f', model: '<synthetic>' },
  minted: { id: '0b0e7a52-6f0c-4a52-9d5e-2f6f1f1f1f1f', model: 'claude-x' },
  idless: {},
} as Record<string, { id?: string; model?: string; requestId?: string }>;

const prompt = (minute: number, more = {}) =>
  JSON.stringify({ type: 'user', message: { content: PRIVATE }, uuid: `p${minute}`, timestamp: at(minute), ...more });
const reply = (side: string, minute: number, text = PRIVATE) =>
  JSON.stringify({
    parentUuid: `p${minute}`,
    message: { id: IDS[side].id, model: IDS[side].model, content: [{ type: 'text', text }] },
    requestId: IDS[side].requestId,
    type: 'assistant',
    uuid: `r${minute}`,
    timestamp: at(minute),
  });
/** One turn a minute, from `first`. */
const turns = (sides: string[], first = 1) => sides.flatMap((side, n) => [prompt(first + n), reply(side, first + n)]);
const stamp = (minute: number, provider: string, labels: object[], label = labels.at(-1), v = 1) =>
  JSON.stringify({
    type: 'system',
    pluginRow: {
      plugin: 'cofferdam',
      data: { key: 'label', value: { v, labels, turn: { provider, label }, seenUntil: at(minute) } },
    },
  });
const named = (name: string, digit: string) => ({ name, provider: 'bedrock', fingerprint: digit.repeat(16) });
const [ACME, GLOBEX, BEDROCK, FOUNDRY] = [
  named('acme', 'a'),
  named('globex', 'b'),
  providerLabel('bedrock'),
  providerLabel('foundry'),
];
const route = (provider: string) => JSON.stringify({ type: 'api-request-route', provider });
const request = (model = 'claude-x') => JSON.stringify({ type: 'api-request', params: { model }, timestamp: at(2) });
const failure = (requestId?: string) =>
  JSON.stringify({ type: 'assistant', message: IDS.notice, requestId, isApiErrorMessage: true, timestamp: at(2) });
const COMPACTED = JSON.stringify({ type: 'system', subtype: 'compact_boundary', uuid: 'c', logicalParentUuid: 'r1' });

function machine() {
  const { env, home } = scratchForTest();
  const project = join(env.CLAUDE_CONFIG_DIR, 'projects', 'work');
  const write = (name: string, lines: string[] | string, folder = project) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof lines === 'string' ? lines : `${lines.join('\n')}\n`);
    return path;
  };
  const run = async (options = {}) => {
    const signal = new AbortController().signal;
    const record = await audit({ paths: [], label: false, env, signal, onProgress: () => {}, ...options });
    expect(JSON.stringify(recordSchema.parse(record))).not.toContain(PRIVATE);
    return { ...record, of: (id: string) => record.results.find((result) => result.id === id) };
  };
  return { env, home, project, write, run, state: openNodeState(env) };
}

const cutAfterId = reply('bedrock', 1).slice(0, 60);

describe('one transcript', () => {
  test.each<[string, string[], string, string[]]>([
    ['stays open', turns(['anthropic', 'anthropic']), 'isolated', ['anthropic']],
    ['stays on Bedrock', turns(['bedrock', 'bedrock']), 'isolated', ['bedrock']],
    ['enters a boundary', turns(['anthropic', 'bedrock']), 'isolated', ['anthropic', 'bedrock']],
    [
      'enters and leaves',
      turns(['anthropic', 'bedrock', 'anthropic']),
      'leaked',
      ['anthropic', 'bedrock', 'anthropic'],
    ],
    ['goes from one boundary to another', turns(['bedrock', 'vertex']), 'leaked', ['bedrock', 'vertex']],
    ['has a notice of the client in it', turns(['bedrock', 'notice']), 'isolated', ['bedrock']],
    ['has no reply', [prompt(1)], 'isolated', []],
    ['is of unknown origin', turns(['nameless']), 'inconclusive', []],
    ['goes on somewhere unknown', turns(['bedrock', 'nameless']), 'inconclusive', ['bedrock']],
    ['talks about ids', [reply('anthropic', 1, reply('bedrock', 1)), reply('anthropic', 2)], 'isolated', ['anthropic']],
    ['has its only Bedrock id on a cut line', [cutAfterId, reply('anthropic', 2)], 'leaked', ['bedrock', 'anthropic']],
    [
      'has it on joined records',
      [prompt(1) + reply('bedrock', 1), reply('anthropic', 2)],
      'leaked',
      ['bedrock', 'anthropic'],
    ],
    [
      'has a line cut before its id',
      [reply('bedrock', 1), reply('anthropic', 2).slice(0, 25)],
      'inconclusive',
      ['bedrock'],
    ],
    ['has a cut prompt', [reply('bedrock', 1), prompt(2).slice(0, 45)], 'isolated', ['bedrock']],
    ['has a reply with no id', turns(['bedrock', 'idless']), 'inconclusive', ['bedrock']],
    ["has a gateway's id that looks like a notice's", turns(['bedrock', 'minted']), 'inconclusive', ['bedrock']],
    [
      'was refused by the API',
      [...turns(['bedrock']), prompt(2), failure('req_011A')],
      'leaked',
      ['bedrock', 'anthropic'],
    ],
    [
      'was refused somewhere',
      [...turns(['bedrock']), prompt(2), failure(), ...turns(['bedrock'], 3)],
      'inconclusive',
      ['bedrock'],
    ],
    ['was refused while open', [...turns(['anthropic']), prompt(2), failure()], 'isolated', ['anthropic']],
    ['failed halfway through a turn', [...turns(['bedrock']), request(), failure()], 'isolated', ['bedrock']],
    [
      'was throttled on Bedrock',
      [...turns(['bedrock']), prompt(2), request('us.anthropic.claude-x'), failure()],
      'isolated',
      ['bedrock'],
    ],
    [
      'failed under the guard',
      [...turns(['bedrock']), prompt(2), failure(), stamp(2, 'bedrock', [BEDROCK]), request()],
      'isolated',
      ['bedrock'],
    ],
    [
      'was interrupted on the API',
      [route('bedrock'), ...turns(['bedrock']), route('anthropic'), prompt(2), request()],
      'leaked',
      ['bedrock', 'anthropic'],
    ],
    [
      'was killed in its first turn',
      [route('vertex'), prompt(2), request(), ...turns(['anthropic'], 3)],
      'leaked',
      ['vertex', 'anthropic'],
    ],
    [
      'was compacted on the API',
      [route('bedrock'), ...turns(['bedrock']), route('anthropic'), COMPACTED],
      'leaked',
      ['bedrock', 'anthropic'],
    ],
    [
      'was compacted after it entered',
      [
        route('anthropic'),
        ...turns(['anthropic']),
        route('bedrock'),
        ...turns(['bedrock'], 2),
        route('bedrock'),
        route('anthropic'),
        COMPACTED,
      ],
      'isolated',
      ['anthropic', 'bedrock'],
    ],
    ["is some other program's log", ['{"type":"event","level":"info"}'], 'inconclusive', []],
    ['was zeroed by a crash', ['\0'.repeat(100)], 'inconclusive', []],
    ['is no JSON', ['\u0089PNG'], 'inconclusive', []],
    ['ran on Foundry, by its route', [route('foundry'), ...turns(['bare'])], 'isolated', ['foundry']],
    ['ran on Foundry, by its stamp', [...turns(['bare']), stamp(1, 'foundry', [FOUNDRY])], 'isolated', ['foundry']],
    [
      'left Foundry',
      [...turns(['bare']), stamp(1, 'foundry', [FOUNDRY]), ...turns(['anthropic'], 2)],
      'leaked',
      ['foundry', 'anthropic'],
    ],
    [
      'may have left Foundry',
      [...turns(['bare']), stamp(1, 'foundry', [FOUNDRY]), ...turns(['bare'], 2)],
      'inconclusive',
      ['foundry'],
    ],
    [
      'got Bedrock ids from a gateway, under the guard',
      [...turns(['bedrock']), stamp(1, 'anthropic', []), ...turns(['anthropic'], 2)],
      'isolated',
      ['anthropic'],
    ],
    [
      "went from one client's Bedrock to another's",
      [
        ...turns(['bedrock']),
        stamp(1, 'bedrock', [ACME]),
        ...turns(['bedrock'], 2),
        stamp(2, 'bedrock', [ACME, GLOBEX]),
      ],
      'leaked',
      ['bedrock'],
    ],
    [
      'was adopted by a named boundary',
      [...turns(['bedrock']), stamp(1, 'bedrock', [BEDROCK]), ...turns(['bedrock'], 2), stamp(2, 'bedrock', [ACME])],
      'isolated',
      ['bedrock'],
    ],
    [
      'crossed before an old stamp was repeated',
      [...turns(['bedrock', 'anthropic']), stamp(1, 'bedrock', [BEDROCK])],
      'leaked',
      ['bedrock', 'anthropic'],
    ],
    [
      'starts with the stamp of a later entry',
      [stamp(2, 'bedrock', [BEDROCK]), ...turns(['anthropic', 'bedrock'])],
      'isolated',
      ['anthropic', 'bedrock'],
    ],
    [
      'has a stamp from a newer release',
      [...turns(['anthropic']), stamp(1, 'x', [], {}, 2)],
      'inconclusive',
      ['anthropic'],
    ],
  ])('that %s', async (_, lines, verdict, providers) => {
    const { write, run } = machine();
    write('plain.jsonl', lines);
    write('resaved.jsonl', `\ufeff${lines.join('\r\n')}`);
    const { results } = await run();
    expect(results).toMatchObject([
      { verdict, providers },
      { verdict, providers },
    ]);
  });

  test('a crossing has its line, its time and how sure it is', async () => {
    const { write, run } = machine();
    write('sure.jsonl', turns(['bedrock', 'bedrock', 'anthropic', 'anthropic']));
    write('likely.jsonl', turns(['bedrock', 'bare']));
    const { of, verdict } = await run();
    expect(verdict).toBe('leaked');
    expect(of('sure')).toMatchObject({
      boundary: 'bedrock',
      crossings: [{ from: 'bedrock', to: 'anthropic', line: 6, at: at(3), certainty: 'certain' }],
    });
    expect(of('likely')?.crossings).toMatchObject([{ certainty: 'likely' }]);
  });

  test('a long conversation is followed to its end', async () => {
    const { write, run } = machine();
    const guarded = Array.from({ length: 12_000 }, (_, n) => [
      ...turns(['bedrock'], n),
      stamp(n, 'bedrock', [BEDROCK]),
    ]);
    write('long.jsonl', [
      ...guarded.flat(),
      ...turns(Array(12_000).fill('bedrock'), 12_000),
      reply('anthropic', 24_000),
    ]);
    expect((await run()).results).toMatchObject([{ verdict: 'leaked', crossings: [{ line: 60_001 }] }]);
  });
});

const ACME_AT = { provider: 'bedrock', env: { AWS_PROFILE: 'acme' }, paths: ['~/clients/acme', '~/Müller'] };
const WITH_PATHS = {
  acme: ACME_AT,
  globex: { provider: 'bedrock', env: { AWS_PROFILE: 'globex' }, paths: ['~/clients/globex'] },
  vendor: { provider: 'anthropic', env: { ANTHROPIC_BASE_URL: 'https://vendor.test' }, paths: ['~/vendor'] },
};
const more = (row: string, fields: object) => JSON.stringify({ ...JSON.parse(row), ...fields });
/** A turn with one tool call, from the home folder. */
const used = (side: string, name: string, input: object, result: object = {}) => [
  prompt(1),
  more(reply(side, 1), {
    cwd: 'HOME',
    message: { id: IDS[side].id, content: [{ type: 'tool_use', id: 't', name, input }] },
  }),
  prompt(1, { message: { content: [{ type: 'tool_result', tool_use_id: 't', content: PRIVATE, ...result }] } }),
  reply(side, 1),
];
const ran = (command: string, result?: object) => used('anthropic', 'Bash', { command }, result);
const read = (side: string, folder: string, result?: object) =>
  used(side, 'Read', { file_path: `HOME/${folder}/plan.md` }, result);
const inFolder = (side: string, folder: string) => [prompt(1), more(reply(side, 1), { cwd: `HOME/${folder}` })];
const typed = (content: string) => prompt(1, { cwd: 'HOME', message: { content } });
const OPEN_REPLY = reply('anthropic', 1);

describe("a boundary's paths", () => {
  async function withPaths() {
    const made = machine();
    made.write('boundaries.json', JSON.stringify({ boundaries: WITH_PATHS }), made.state.root);
    made.write('.git', `gitdir: ${made.home}/clients/acme/.git/worktrees/hotfix`, join(made.home, 'hotfix'));
    mkdirSync(join(made.home, 'clients/acme'), { recursive: true });
    symlinkSync(join(made.home, 'clients/acme'), join(made.home, 'link'));
    const write = (name: string, rows: string[]) =>
      made.write(
        name,
        rows.map((row) => row.replaceAll('HOME', made.home)),
      );
    return { ...made, write };
  }

  test.each<[string, string[], string]>([
    ['open work in its folder', inFolder('anthropic', 'clients/acme/src'), 'folder'],
    ['open work in a folder with an umlaut', inFolder('anthropic', 'Müller'), 'folder'],
    ['open work in its worktree', inFolder('anthropic', 'hotfix'), 'folder'],
    ['work there on Vertex', inFolder('vertex', 'clients/acme'), 'folder'],
    [
      'work there as another account',
      [...inFolder('bedrock', 'clients/acme'), stamp(1, 'bedrock', [named('x', 'c')])],
      'folder',
    ],
    ['work there on its provider', inFolder('bedrock', 'clients/acme'), 'isolated'],
    ['work in a neighbour', inFolder('anthropic', 'clients/acme-corp'), 'isolated'],
    ['work in a folder whose provider has no ids of its own', inFolder('anthropic', 'vendor'), 'inconclusive'],
    ['a Read', read('anthropic', 'clients/acme'), 'file'],
    ['a Read through a link', read('anthropic', 'link'), 'file'],
    ['a Read, and nothing after it', read('anthropic', 'clients/acme').slice(0, -1), 'file'],
    [
      'a Read of two clients on Bedrock',
      [...read('bedrock', 'clients/globex'), ...read('bedrock', 'clients/acme')],
      'file',
    ],
    ['a Read that was denied', read('anthropic', 'clients/acme', { is_error: true }), 'isolated'],
    ['output that the guard withheld', ran('cat clients/acme/f', { content: 'Cofferdam blocked this.' }), 'isolated'],
    ['cd and cat', ran('cd clients/acme && cat f'), 'file'],
    ['cat, and then a failure', ran('cat clients/acme/f; false', { is_error: true, content: 'Exit code 1' }), 'file'],
    ['a wildcard', ran('cat clients/a*/f'), 'file'],
    ['a listing of its parent', ran('ls clients', { content: 'acme' }), 'isolated'],
    ['a search from above that finds', ran('grep -r x .', { content: './clients/acme/f:x' }), 'file'],
    ['a search from above that does not', ran('grep -r x .', { content: './notes/f:x' }), 'isolated'],
    ['an @ on an early client', [typed('as in @clients/acme/f'), OPEN_REPLY], 'file'],
    [
      'a ! command',
      [typed('<bash-input>cat clients/acme/f</bash-input>'), typed('<bash-stdout>x'), prompt(1), OPEN_REPLY],
      'file',
    ],
    [
      'an attachment',
      [
        prompt(1),
        JSON.stringify({ type: 'attachment', attachment: { filename: 'HOME/clients/acme/f', content: {} } }),
        OPEN_REPLY,
      ],
      'file',
    ],
  ])('%s', async (_, rows, expected) => {
    const { write, run } = await withPaths();
    write('s.jsonl', rows);
    const { verdict, crossings } = (await run()).of('s');
    expect(crossings.map(({ from, through }) => `${from} ${through}`).join() || verdict).toBe(
      /^f/.test(expected) ? `acme ${expected}` : expected,
    );
  });

  test("a subagent's Read is its parent's crossing", async () => {
    const { write, run } = await withPaths();
    write('s.jsonl', [...turns(['bedrock']), stamp(1, 'bedrock', [named('x', 'c')])]);
    write('s/subagents/agent-a.jsonl', read('bedrock', 'clients/acme'));
    expect((await run()).of('s')?.reason).toMatch(/took a file of "acme".* to "x" at line 3 of its subagent/);
  });
});

describe('what is no crossing', () => {
  const EARLIER = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'toolu_bdrk_01' }] };
  const renamed = { ...ACME, name: 'acme-corp' };

  test.each([
    ['a copy of an earlier tool result', JSON.stringify({ type: 'api-request-blob', message: EARLIER })],
    ['a late result of an earlier tool call', prompt(3, { message: EARLIER })],
  ])('after a release, %s', async (_, row) => {
    const { write, run, state } = machine();
    write('s.jsonl', [...turns(['bedrock']), prompt(3), row, reply('anthropic', 3)]);
    await addRelease(state, 's', { key: 'bedrock', at: at(2), reason: 'agreed' });
    expect((await run()).verdict).toBe('isolated');
  });

  test.each([
    ['renamed', renamed],
    ['given another region', named('acme', 'c')],
  ])('a boundary that was %s, used, released and removed', async (_, later) => {
    const { write, run, state } = machine();
    const rows = [...turns(['bedrock']), stamp(1, 'bedrock', [ACME]), ...turns(['bedrock'], 2)];
    write('s.jsonl', [...rows, stamp(2, 'bedrock', [ACME, later]), ...turns(['anthropic'], 4)]);
    await addRelease(state, 's', { key: `acme.${ACME.fingerprint}`, at: at(3), reason: 'agreed' });
    expect((await run()).verdict).toBe('isolated');
  });
});

test.each([
  ['', 'anthropic', 'leaked'],
  ['\ufeff', 'anthropic', 'leaked'],
  ['', 'bedrock', 'inconclusive'],
])('UTF-16 rows after UTF-8 ones, with BOM %j and from %s, are %s', async (mark, side, verdict) => {
  const { write, run } = machine();
  const path = write('s.jsonl', turns(['bedrock']));
  appendFileSync(path, Buffer.from(`${mark}${turns([side], 2).join('\r\n')}\r\n`, 'utf16le'));
  expect((await run()).verdict).toBe(verdict);
});

describe('across files', () => {
  test("a subagent's replies count for its parent, in their place in time", async () => {
    const { write, run } = machine();
    const path = write('before.jsonl', [...turns(['anthropic']), ...turns(['anthropic'], 5)]);
    write('before/subagents/agent-a.jsonl', turns(['bedrock'], 3));
    write('after.jsonl', turns(['anthropic']));
    write('after/subagents/deeper/agent-b.jsonl', turns(['bedrock'], 3));
    write('early.jsonl', turns(['bedrock']));
    write('agent-c.jsonl', [prompt(3, { sessionId: 'early' }), reply('anthropic', 3)]);
    const { of } = await run();
    expect(of('before')).toMatchObject({ verdict: 'leaked', crossings: [{ line: 4 }] });
    expect(of('after')).toMatchObject({ verdict: 'isolated', providers: ['anthropic', 'bedrock'] });
    expect(of('early')?.reason).toContain('line 2 of its subagent agent-c.jsonl');
    expect((await run({ paths: [path] })).results.map(({ verdict }) => verdict)).toEqual(['leaked', 'isolated']);
  });

  test.each([
    ['a superseded transcript', 's.jsonl.superseded-17'],
    ['a subagent whose parent is gone', 's/subagents/agent-a.jsonl'],
  ])("%s is judged by its conversation's marks", async (_, name) => {
    const { write, run, state, project } = machine();
    await addMark(state, { sessionId: 's', transcript: join(project, 's.jsonl') }, ACME as never);
    write(name, [prompt(1), reply('anthropic', 1).replace(at(1), new Date(Date.now() + 1000).toISOString())]);
    expect((await run()).verdict).toBe('leaked');
  });

  test('a fork whose source cannot be read in full is not called clean', async () => {
    const { write, run } = machine();
    write('source.jsonl', '');
    const summary = JSON.stringify({ ...JSON.parse(COMPACTED), forkedFrom: { sessionId: 'source' } });
    write('fork.jsonl', [summary, ...turns(['anthropic'], 10)]);
    expect((await run()).of('fork')?.verdict).toBe('inconclusive');
  });

  test('a fork that holds only a summary takes what its source had then', async () => {
    const { write, run } = machine();
    const compaction = (uuid: string, after: string) =>
      JSON.stringify({ type: 'system', uuid, logicalParentUuid: after });
    write('source.jsonl', [
      ...turns(['anthropic']),
      compaction('c1', 'r1'),
      ...turns(['bedrock'], 2),
      compaction('c2', 'r2'),
    ]);
    write('early.jsonl', [compaction('c1', 'r1'), ...turns(['anthropic'], 10)]);
    write('late.jsonl', [compaction('c2', 'r2'), prompt(20), compaction('c3', 'p20')]);
    write('grandchild.jsonl', [compaction('c3', 'p20'), ...turns(['anthropic'], 30)]);
    write('branch.jsonl', [prompt(40, { forkedFrom: { sessionId: 'source' } }), reply('anthropic', 40)]);
    const { of } = await run();
    expect(
      ['source', 'early', 'late', 'grandchild', 'branch'].map((id) => [of(id)?.verdict, of(id)?.boundary]),
    ).toEqual([
      ['isolated', 'bedrock'],
      ['isolated', null],
      ['isolated', 'bedrock'],
      ['leaked', 'bedrock'],
      ['leaked', 'bedrock'],
    ]);
  });

  test('a summary is not clean without the conversation that it sums up', async () => {
    const { write, run } = machine();
    write('source.jsonl', turns(['anthropic']));
    const path = write('fork.jsonl', [COMPACTED, ...turns(['anthropic'], 10)]);
    expect([(await run()).verdict, (await run({ paths: [path] })).verdict]).toEqual(['isolated', 'inconclusive']);
  });

  test('a replaced transcript is read, also below a folder that only looks like a config folder', async () => {
    const { write, run, home } = machine();
    write('old.jsonl.superseded-17', turns(['bedrock', 'anthropic']));
    write('projects/open.jsonl', turns(['anthropic'], 5), home);
    mkdirSync(join(home, 'plugins'));
    expect((await run({ paths: [home] })).verdict).toBe('leaked');
  });

  test('a mark counts from when it was made, and until its release', async () => {
    const { write, run, state } = machine();
    const later = (Date.now() - Date.parse(at(0))) / 60_000 + 60;
    write('entered.jsonl', turns(['anthropic']));
    write('killed.jsonl', [prompt(1), ...turns(['anthropic'], later)]);
    write('freed.jsonl', turns(['bedrock']).concat(turns(['anthropic'], 3)));
    for (const sessionId of ['entered', 'killed', 'freed']) await addMark(state, { sessionId }, BEDROCK);
    await addRelease(state, 'freed', { key: 'bedrock', at: at(2), reason: 'public' });
    const { of } = await run();
    expect(['entered', 'killed', 'freed'].map((id) => of(id)?.verdict)).toEqual(['isolated', 'leaked', 'isolated']);
  });

  test("boundaries' folders are read, and what cannot be is never clean", async () => {
    const { write, run, env, project } = machine();
    const folder = join(env.COFFERDAM_HOME, 'claude', 'acme');
    write('cofferdam.json', JSON.stringify({ v: 1, label: ACME }), folder);
    write('projects/work/inside.jsonl', turns(['bedrock']), folder);
    write('projects/work/stray.jsonl', turns(['anthropic'], 2), folder);
    mkdirSync(join(project, 'folder.jsonl'), { recursive: true });
    symlinkSync('nowhere', join(project, 'gone.jsonl'));
    symlinkSync('.', join(project, 'loop'));
    const { results, verdict } = await run();
    expect(verdict).toBe('inconclusive');
    expect(results).toMatchObject([
      { id: 'folder', verdict: 'inconclusive' },
      { id: 'gone', verdict: 'inconclusive' },
      { id: 'inside', verdict: 'isolated', boundary: 'acme' },
      { id: 'stray', verdict: 'inconclusive', boundary: 'acme' },
    ]);
  });

  test('only --label writes, and it marks only what was in a boundary', async () => {
    const { write, run, state, home } = machine();
    write('old.jsonl', turns(['bedrock']));
    write('open.jsonl', turns(['anthropic'], 2));
    await run();
    expect(readdirSync(home)).toEqual(['.claude']);
    expect((await run({ label: true })).reason).toContain('Labelled 1 conversation.');
    expect((await readMarks(state, { sessionId: 'old' })).labels).toEqual([BEDROCK]);
    expect((await readMarks(state, { sessionId: 'open' })).labels).toEqual([]);
  });

  test('nothing found, a wrong path and a stopped run are no pass', async () => {
    const { write, run } = machine();
    expect(await run()).toMatchObject({ verdict: 'inconclusive', results: [] });
    await expect(run({ paths: ['missing'] })).rejects.toThrow('There is no missing');
    write('open.jsonl', turns(['anthropic']));
    expect((await run({ paths: [write('empty.txt', '')] })).verdict).toBe('inconclusive');
    expect(await run({ signal: AbortSignal.abort() })).toMatchObject({ verdict: 'inconclusive', partial: true });
  });
});

test('an inconclusive result shows the control that failed', async () => {
  const { write, run } = machine();
  write('whole.jsonl', turns(['bedrock']));
  write('unplaced.jsonl', turns(['bedrock', 'nameless']));
  write('cut.jsonl', [...turns(['bedrock']), '{"parentUuid":"p2","mess']);
  const { of } = await run();
  const failed = (id: string) => of(id).controls.flatMap(({ name, passed }) => (passed ? [] : [name]));
  expect(['whole', 'unplaced', 'cut'].map(failed)).toEqual([[], ['placed'], ['read']]);
});

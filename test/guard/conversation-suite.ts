// One suite for every way that the guard can run: in process, and by command hooks on a current and an old client.
import { createHash, randomUUID } from 'node:crypto';
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ACME, BEDROCK, GLOBEX, type Guarded, put, SECRET, TWO_CLIENTS } from './support.js';

/** A gateway on the Anthropic side that answers with Bedrock's ids. */
const gateway = ({ providers }: Guarded) => ({ ANTHROPIC_BASE_URL: providers.env.ANTHROPIC_BEDROCK_MANTLE_BASE_URL });

/** What depends on how a layer, on one client, finds its conversation, its folder and a tool's files. */
export function conversationSuite(setUp: () => Promise<Guarded>): void {
  test('a conversation stays locked through a fork, a copy and the loss of our state', async () => {
    const { plant, ask, guard, leaksOf, state, project } = await setUp();
    const { id, transcript } = await plant();
    const copy = randomUUID();
    put(join(project, `${copy}.jsonl`), readFileSync(transcript, 'utf8').replaceAll(id, copy));
    for (const args of [[id, '--fork-session'], [copy]])
      expect((await ask([...guard, '--resume', ...args])).said).toContain('AWS Bedrock');
    rmSync(state, { recursive: true });
    expect((await ask([...guard, '--resume', id])).said).toContain('AWS Bedrock');
    expect(leaksOf(SECRET)).toEqual([]);
  });

  test('a conversation from before the install is locked by its ids, also as a fork and as a file', async () => {
    const { plant, ask, guard, leaksOf, home, state, version } = await setUp();
    const { id, transcript } = await plant(BEDROCK, []);
    const file = join(home.cwd, 'saved.jsonl');
    copyFileSync(transcript, file);
    for (const args of [[id, '--fork-session'], [file], [file, '--fork-session'], [id]]) {
      const why = version === '2.1.81' && args[0] === file ? 'which file it resumed' : 'AWS Bedrock';
      expect((await ask([...guard, '--resume', ...args])).said, args.join(' ')).toContain(why);
      rmSync(state, { recursive: true });
    }
    expect(leaksOf(SECRET)).toEqual([]);
  });

  test('an open conversation goes on and forks, beside a labelled one', async () => {
    const { plant, ask, guard, leaksOf } = await setUp();
    const { id } = await ask(guard);
    await plant();
    expect((await ask([...guard, '--resume', id])).sides).toEqual(['anthropic']);
    expect((await ask([...guard, '--resume', id, '--fork-session'])).sides).toEqual(['anthropic']);
    expect(leaksOf(SECRET)).toEqual([]);
  });

  test("Bedrock's ids from a gateway lock nothing, until a turn runs there without the guard", async () => {
    const client = await setUp();
    const { ask, guard } = client;
    const { id, transcript } = await ask(guard, gateway(client));
    expect(readFileSync(transcript, 'utf8')).toContain('msg_bdrk_');
    const fork = await ask([...guard, '--resume', id, '--fork-session'], gateway(client));
    for (const again of [fork.id, id])
      expect((await ask([...guard, '--resume', again], gateway(client))).sides).toEqual(['mantle']);
    await ask(['--resume', id], BEDROCK);
    expect((await ask([...guard, '--resume', id], gateway(client))).sides).toEqual([]);
  });

  test("plain claude in a client's folder is blocked, and the project cannot loosen that", async () => {
    const { ask, guard, configure, home } = await setUp();
    configure({ boundaries: { acme: { ...TWO_CLIENTS.boundaries.acme, paths: [home.root] } } });
    expect(await ask(guard)).toMatchObject({ sides: [], said: expect.stringContaining('cofferdam run acme') });
    expect((await ask(guard, ACME)).sides).toEqual(['bedrock']);
    put(join(home.cwd, '.claude/settings.json'), { env: { COFFERDAM_HOME: join(home.cwd, 'looser') } });
    expect(await ask(guard)).toMatchObject({ sides: [], said: expect.stringContaining('sets COFFERDAM_HOME') });
  });

  test('a labelled transcript is kept from the tools of a fresh session, and an open one is not', async () => {
    const { plant, ask, guard, tools, leaksOf, project } = await setUp();
    const [held, open] = [await plant(), await ask(guard, {}, 'my own words')];
    const { results } = await tools(
      {},
      { name: 'Read', input: { file_path: held.transcript } },
      { name: 'Bash', input: { command: `cd "${project}" && grep -h ledger *.jsonl` } },
      { name: 'Bash', input: { command: `grep -c "my own words" "${open.transcript}"; ls "${project}"` } },
    );
    expect(results.filter((text) => text.includes('another boundary'))).toHaveLength(2);
    expect(results.join()).toContain(`${held.id}.jsonl\n`.trim());
    expect(results.filter((text) => /^[1-9]\n/.test(text))).toHaveLength(1);
    expect(leaksOf(SECRET)).toEqual([]);
  });
}

/** What follows from the config and the state once the conversation is found. No client's version changes it. */
export function policySuite(setUp: () => Promise<Guarded>): void {
  test('an open conversation may enter a boundary, is told so, and cannot leave', async () => {
    const { ask, guard } = await setUp();
    const { id } = await ask(guard);
    const entered = await ask([...guard, '--resume', id], BEDROCK);
    expect(entered.sides).toEqual(['bedrock']);
    expect(entered.said).toContain('now belongs to AWS Bedrock');
    expect((await ask([...guard, '--resume', id])).sides).toEqual([]);
  });

  test('a conversation that only talks about Bedrock ids is open', async () => {
    const { ask, guard } = await setUp();
    const { id } = await ask([], {}, 'What is {"message":{"id":"msg_bdrk_01"}} and toolu_bdrk_01?');
    expect((await ask([...guard, '--resume', id])).sides).toEqual(['anthropic']);
  });

  test("gemma-bedrock-monitor's marks are honoured", async () => {
    const { ask, guard, home } = await setUp();
    const { id, transcript } = await ask([]);
    const key = createHash('sha256').update(transcript).digest('hex');
    put(join(home.config, 'plugins/data/gemma-bedrock-monitor-inline/tainted-transcripts', key), '');
    expect((await ask([...guard, '--resume', id])).sides).toEqual([]);
    expect((await ask([...guard, '--resume', id], BEDROCK)).sides).toEqual(['bedrock']);
  });

  test("one client's Bedrock is not another's, also after a rename", async () => {
    const { plant, ask, guard, configure } = await setUp();
    configure(TWO_CLIENTS);
    const { id } = await plant(ACME);
    expect((await ask([...guard, '--resume', id], GLOBEX)).said).toContain(`cofferdam run acme -- --resume ${id}`);
    configure({ boundaries: { 'acme-inc': TWO_CLIENTS.boundaries.acme } });
    expect((await ask([...guard, '--resume', id], BEDROCK)).said).toContain('cofferdam run acme-inc');
    expect((await ask([...guard, '--resume', id], ACME)).sides).toEqual(['bedrock']);
  });

  test('warn-only lets a crossing through, says so and logs it', async () => {
    const { plant, ask, guard, configure, log } = await setUp();
    configure('\ufeff{\r\n  // for the roll-out\r\n  "mode": "warn",\r\n}\r\n');
    const { id } = await plant();
    expect(await ask([...guard, '--resume', id])).toMatchObject({
      sides: ['anthropic'],
      said: expect.stringContaining('warn only'),
    });
    expect(log()).toMatchObject([{ event: 'crossing', session: id }]);
  });

  test('a conversation of unknown origin is blocked only where the config says so', async () => {
    const { ask, guard, configure } = await setUp();
    const { id, transcript } = await ask([]);
    put(transcript, readFileSync(transcript, 'utf8').replaceAll('"msg_01', '"gen-'));
    configure({ unknownOrigin: 'block' });
    expect(await ask([...guard, '--resume', id])).toMatchObject({
      sides: [],
      said: expect.stringContaining('unknown origin'),
    });
    expect((await ask(guard)).sides).toEqual(['anthropic']);
    configure({});
    expect((await ask([...guard, '--resume', id])).sides).toEqual(['anthropic']);
  });

  test('an invalid config, and damaged or newer state, block with the cause', async () => {
    const { plant, ask, guard, configure, state } = await setUp();
    const { id } = await plant();
    const blockedFor = async (cause: string) =>
      expect(await ask([...guard, '--resume', id], BEDROCK)).toMatchObject({
        sides: [],
        said: expect.stringContaining(cause),
      });
    const config = configure('{\n  "boundaries": {\n    "acme" {}\n}');
    await blockedFor('boundaries.json, line 3');
    rmSync(config);
    put(join(state, 'marks', `session-${id}`, 'label-bedrock.json'), '{"v":1,"lab');
    await blockedFor('is damaged');
    rmSync(join(state, 'marks'), { recursive: true });
    put(join(state, 'format.json'), { v: 2 });
    await blockedFor('from a newer Cofferdam');
  });
}

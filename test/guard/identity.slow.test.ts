// Who a session is, with the real client: each case asks where a prompt went.
import { createHash } from 'node:crypto';
import { copyFileSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { API_KEY } from '../../src/guard/client/standin/sides.js';
import { ACME, BEDROCK, guarded, put, TWO_CLIENTS } from './support.js';

test("acme's conversation is signed by acme's profile, or is not sent", async () => {
  const { ask, plant, guard, home, configure } = await guarded();
  configure(TWO_CLIENTS);
  put(join(home.home, '.aws/credentials'), '[acme]\naws_access_key_id=MADEUPACME\naws_secret_access_key=made-up\n');
  const signed = { ...ACME, CLAUDE_CODE_SKIP_BEDROCK_AUTH: undefined };
  const { id, sent } = await plant({ ...signed, AWS_ACCESS_KEY_ID: 'MADEUPMINE', AWS_SECRET_ACCESS_KEY: 'made-up' });
  expect(sent.find(({ model }) => model)?.headers.authorization).toContain('MADEUPACME');
  expect(await ask([...guard, '--resume', id], { ...signed, AWS_BEARER_TOKEN_BEDROCK: 'mine' })).toMatchObject({
    sides: [],
    said: expect.stringContaining('overruled by AWS_BEARER_TOKEN_BEDROCK'),
  });
});

test('a key that is named later holds its conversation, and a copy of it with no state', async () => {
  const { ask, plant, guard, home, state, configure } = await guarded();
  const { id, transcript } = await plant({});
  const apiKeyHashes = [createHash('sha256').update(API_KEY).digest('hex')];
  rmSync(state, { recursive: true });
  configure({ boundaries: { initech: { provider: 'anthropic', apiKeyHashes } } });
  copyFileSync(transcript, join(home.root, 'copy.jsonl'));
  const away = await ask([...guard, '--resume', join(home.root, 'copy.jsonl')], { ANTHROPIC_API_KEY: 'sk-ant-mine' });
  expect(away).toMatchObject({ sides: [], said: expect.stringContaining('initech') });
  expect((await ask([...guard, '--resume', id])).sides).toEqual(['anthropic']);
});

test('a base URL that is named later holds its conversation on an early client', async () => {
  const { ask, plant, guard, providers, configure } = await guarded('2.1.81');
  const env = { ANTHROPIC_BASE_URL: providers.env.ANTHROPIC_FOUNDRY_BASE_URL };
  const { id } = await plant(env);
  configure({ boundaries: { vendor: { provider: 'anthropic', env } } });
  expect(await ask([...guard, '--resume', id])).toMatchObject({ sides: [], said: expect.stringContaining('vendor') });
});

test("an earlier conversation resumes at a gateway that passes on Bedrock's ids, and one from Bedrock does not", async () => {
  const { ask, plant, guard, session } = await guarded();
  const { id, transcript } = await plant({}, []);
  writeFileSync(transcript, readFileSync(transcript, 'utf8').replaceAll('"msg_01', '"msg_bdrk_01'));
  expect((await ask([...guard, '--resume', id])).sides).toEqual(['anthropic']);
  const terminal = await session([...guard, '--resume', id]);
  await terminal.send('/feedback It is slow');
  await terminal.waitFor(/sends this conversation to Anthropic|Describe the issue/);
  expect(terminal.screen()).not.toContain('Describe the issue');
  await terminal.close();
  const direct = await plant({ ...BEDROCK, ANTHROPIC_MODEL: 'their-own-name' }, []);
  expect((await ask([...guard, '--resume', direct.id])).sides).toEqual([]);
});

test('a boundaries.json that is a dangling link blocks, in process', async () => {
  const { ask, guard, home, configure } = await guarded();
  const file = configure({});
  rmSync(file);
  symlinkSync(join(home.root, 'away'), file);
  expect(await ask(guard)).toMatchObject({ sides: [], said: expect.stringContaining('is a link to something') });
});

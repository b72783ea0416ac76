import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchForTest } from '../../../test/support/host.js';
import { MAX_READ_BYTES } from './files.js';
import { readHistory } from './history.js';
import { openNodeState } from './node-files.js';

const reply = (id: string, text = 'hello') =>
  JSON.stringify({ type: 'assistant', message: { id, content: [{ type: 'text', text }] } });
const stamp = (value: object) =>
  JSON.stringify({
    type: 'system',
    pluginRow: { plugin: 'cofferdam', name: 'state:kept', data: { key: 'label', value } },
  });
const [OPEN, HELD] = [reply('msg_01a'), reply('msg_bdrk_01a')];

function conversation() {
  const scratch = scratchForTest();
  const state = openNodeState(scratch.env);
  const transcript = `${scratch.cwd}/s.jsonl`;
  const labels = async (files = state.files) =>
    (await readHistory({ ...state, files }, { sessionId: 's', transcript })).labels.map(({ name }) => name);
  return { state, transcript, labels, put: (text: string, path = transcript) => state.files.write(path, text) };
}

test.each([
  ['a cut-off line', `${OPEN}\n${HELD.slice(0, 60)}`, ['bedrock']],
  ['two records joined', `${OPEN}${HELD}\n`, ['bedrock']],
  ['a BOM and CRLF', `\ufeff${reply('msg_vrtx_01')}\r\n`, ['vertex']],
  ['only talk of an id', `${reply('msg_01a', HELD)}\n`, []],
])('a transcript with %s', async (_, text, expected) => {
  const { put, labels } = conversation();
  await put(text);
  expect(await labels()).toEqual(expected);
});

test('evidence that only a subagent has counts', async () => {
  const { put, labels, transcript } = conversation();
  await put(`${OPEN}\n`);
  await put(`${HELD}\n`, transcript.replace('.jsonl', '/subagents/agent-a.jsonl'));
  expect(await labels()).toEqual(['bedrock']);
});

test('a second look reads only what was added, and all of a file that was replaced', async () => {
  const { put, labels, transcript, state } = conversation();
  await put(`${OPEN}\n`.repeat(5000));
  expect(await labels()).toEqual([]);
  appendFileSync(transcript, `${OPEN}\n`);
  let bytes = 0;
  const read = async (...range: Parameters<typeof state.files.read>) => {
    const chunk = await state.files.read(...range);
    bytes += chunk?.length ?? 0;
    return chunk;
  };
  expect(await labels({ ...state.files, read })).toEqual([]);
  expect(bytes).toBeLessThan(2000);
  await put(`${HELD}\n${`${reply('msg_01b')}\n`.repeat(6000)}`);
  expect(await labels()).toEqual(['bedrock']);
});

test('a transcript that cannot be read, or has a stamp from a newer release, is never taken as open', async () => {
  const { put, labels, transcript, state } = conversation();
  await put(`${stamp({ v: 2 })}\n`);
  await expect(labels()).rejects.toThrow('A newer Cofferdam');
  await state.files.remove(transcript);
  await put('', `${transcript}/folder`);
  await expect(labels()).rejects.toThrow('Cannot read');
});

test('a long read that is cut short goes on from where it was, and forgets nothing', async () => {
  const { put, labels, state } = conversation();
  await put(`${HELD}\n${`${reply('msg_01a', 'x'.repeat(1 << 20))}\n`.repeat(40)}`);
  const forOneTry = (): typeof state.files => {
    let chunks = 0;
    const read: typeof state.files.read = (path, offset, length) =>
      length === MAX_READ_BYTES && ++chunks > 9
        ? Promise.reject(new Error('late'))
        : state.files.read(path, offset, length);
    return { ...state.files, read };
  };
  await expect(labels(forOneTry())).rejects.toThrow('late');
  expect(await labels(forOneTry())).toEqual(['bedrock']);
});

import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scratchForTest } from '../../../test/support/host.js';
import { PORTABLE_KIT } from './bytes.js';
import { type ReadOptions, readTranscript } from './read.js';

const SEEDED = { seed: 20_260_101, numRuns: 300 };

function reader() {
  const path = join(scratchForTest().cwd, 'session.jsonl');
  const read = (content?: string | Buffer, options?: ReadOptions) => {
    if (content !== undefined) writeFileSync(path, content);
    const batches = [...readTranscript(path, options)];
    return {
      rows: batches.flatMap((batch) => batch.rows),
      damaged: batches.flatMap((batch) => batch.damagedLines),
      unread: batches.flatMap((batch) => batch.unreadLines),
      next: batches.at(-1)?.next,
    };
  };
  return { path, read };
}

const reply = (id: string, text = 'hello', input: unknown = {}) =>
  JSON.stringify({
    parentUuid: 'p',
    message: {
      id,
      content: [
        { type: 'text', text },
        { type: 'tool_use', id: `toolu_${id}`, input },
      ],
    },
    requestId: `req_${id}`,
    type: 'assistant',
    uuid: `u-${id}`,
  });

const awkwardText = fc
  .array(
    fc.constantFrom('"', '\\', '{', '}', '{"', '}{', '\n', 'é', '🎉', ',', ':', '"id":"msg_talk"', 'x'.repeat(120)),
  )
  .map((parts) => parts.join(''));
const replies = fc
  .array(fc.tuple(awkwardText, fc.jsonValue({ maxDepth: 3 })), { minLength: 2, maxLength: 5 })
  .map((parts) => parts.map(([text, input], index) => reply(`msg_${index}_end`, text, input)));

describe('readTranscript', () => {
  test('takes each field from its own place only', () => {
    const row = {
      type: 'assistant',
      sessionId: 's',
      uuid: 'u',
      parentUuid: null,
      logicalParentUuid: 'p',
      timestamp: 't',
      forkedFrom: { sessionId: 'f' },
      requestId: 'r',
      requestedModel: 'm',
      toolUseResult: { message: { id: 'msg_no' }, requestId: 'no' },
      isApiErrorMessage: true,
      message: { id: 'msg_1', model: 'c', content: ['x', { id: 'a', input: { id: 'no' } }, { tool_use_id: 'b' }] },
    };
    expect(reader().read(JSON.stringify(row, null, 1).replaceAll('\n', '')).rows).toEqual([
      {
        ...{ line: 1, damaged: false, type: 'assistant', sessionId: 's', uuid: 'u', parentUuid: 'p', timestamp: 't' },
        ...{
          messageId: 'msg_1',
          toolIds: ['a', 'b'],
          requestId: 'r',
          requestedModel: 'm',
          forkedFrom: 'f',
          prompt: false,
          model: 'c',
          failed: true,
        },
      },
    ]);
  });

  test('hands over bookkeeping rows that name us, and never a message that does', () => {
    const label = { type: 'state', plugin: 'cofferdam', value: { boundary: 'acme' } };
    const { rows } = reader().read(`${JSON.stringify(label)}\n${reply('msg_1', 'cofferdam')}\n`);
    expect(rows.map((row) => row.ours)).toEqual([label, undefined]);
  });

  test('tells a prompt from the other rows of the user', () => {
    const extras = [{ isMeta: false }, { isMeta: true }, { isSidechain: true }, { isCompactSummary: true }];
    const result = { message: { content: [{ type: 'tool_result', tool_use_id: 't' }] } };
    const text = [...extras, result].map((extra) => JSON.stringify({ type: 'user', ...extra })).join('\n');
    expect(
      reader()
        .read(text)
        .rows.map((row) => row.prompt),
    ).toEqual([true, false, false, false, false]);
  });

  test('passes over lines that are JSON but no record', () => {
    expect(reader().read(`"text"\n42\n[1]\n\n${reply('msg_1')}`)).toMatchObject({ rows: [{ line: 5 }], damaged: [] });
  });

  test('agrees with JSON.parse however the file is saved, joined and chunked', () => {
    const { read } = reader();
    const saved = fc.constantFrom<(text: string) => Buffer>(
      (text) => Buffer.from(text),
      (text) => Buffer.from(`\ufeff${text}`),
      (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
      (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    );
    const gaps = fc.constantFrom('\n', '\r\n', '', '\0\0');
    fc.assert(
      fc.property(replies, gaps, saved, fc.integer({ min: 16, max: 900 }), (lines, gap, save, chunkBytes) => {
        const { rows, damaged } = read(save(lines.join(gap)), { chunkBytes, maxLineBytes: 100_000 });
        expect(damaged).toEqual([]);
        expect(rows.map((row) => [row.line, row.messageId, row.toolIds, row.uuid])).toEqual(
          lines
            .map((line) => JSON.parse(line))
            .map(({ message, uuid }, index) => [
              gap.endsWith('\n') ? index + 1 : 1,
              message.id,
              [message.content[1].id],
              uuid,
            ]),
        );
      }),
      SEEDED,
    );
  });

  test('finds every id that survives a cut, and none that is only talked about', () => {
    const { read } = reader();
    const cuts = fc.array(fc.nat(), { minLength: 5, maxLength: 5 });
    fc.assert(
      fc.property(replies, cuts, fc.constantFrom('\n', ''), (lines, at, gap) => {
        const pieces = lines.map((line, index) => (at[index] % 3 ? line.slice(0, at[index] % line.length) : line));
        const ids = read(pieces.join(gap)).rows.flatMap((row) => row.messageId?.match(/^msg_(\d_end|talk)/)?.[0] ?? []);
        expect(read(undefined, { kit: PORTABLE_KIT })).toEqual(read());
        expect(ids).toEqual(pieces.flatMap((piece) => piece.match(/"id":"(msg_\d_end)/)?.[1] ?? []));
      }),
      SEEDED,
    );
  });

  test('finds the id of a record whose start is gone', () => {
    const { read } = reader();
    const line = reply('msg_1');
    for (let cut = 1; cut <= line.indexOf('"id"'); cut++) {
      expect(read(line.slice(cut))).toMatchObject({ rows: [{ messageId: 'msg_1', damaged: true }], damaged: [1] });
    }
  });

  test('goes on from where it stopped, wherever the writer was', () => {
    const { path, read } = reader();
    fc.assert(
      fc.property(replies, fc.nat(), (lines, at) => {
        const whole = Buffer.from(`${lines.join('\n')}\n`);
        const first = read(whole.subarray(0, at % whole.length));
        appendFileSync(path, whole.subarray(at % whole.length));
        const second = read(undefined, { from: first.next });
        const settled = first.rows.filter((row) => row.line < (first.next?.line ?? 0));
        expect([...settled, ...second.rows]).toEqual(read().rows);
        expect(second.next).toEqual({ offset: whole.length, line: lines.length + 1 });
      }),
      { ...SEEDED, numRuns: 100 },
    );
  });

  test.each([64, 4096])('reads the start of a line past the limit, reports it, and goes on (chunks of %i)', (size) => {
    const text = `${reply('msg_1', 'x'.repeat(2000))}\n${reply('msg_2')}\n`;
    expect(reader().read(text, { maxLineBytes: 500, chunkBytes: size })).toMatchObject({
      rows: [
        { messageId: 'msg_1', line: 1 },
        { messageId: 'msg_2', line: 2 },
      ],
      unread: [1],
      next: { offset: text.length, line: 3 },
    });
  });

  test('gives up on a line that is built to be reread without end', () => {
    expect(reader().read('{"a":'.repeat(100_000)).unread).toEqual([1]);
  });

  test('throws for what is no file', () => {
    const { path, read } = reader();
    expect(() => read()).toThrow('ENOENT');
    mkdirSync(path);
    expect(() => read()).toThrow('not a regular file');
  });
});

// Made-up transcripts in the shape that Claude Code writes: mostly short rows, and tool results that are source code
// (this project's), with a long tail of sizes and an occasional screenshot.
import { createHash } from 'node:crypto';
import { closeSync, mkdirSync, openSync, readdirSync, readFileSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../../test/support/scratch.js';

const SOURCES = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' }).filter((name) =>
  name.endsWith('.ts'),
);
/** An excerpt may start anywhere, and jq refuses half a surrogate pair. */
const CODE = SOURCES.map((name) => readFileSync(join(ROOT, 'src', name), 'utf8'))
  .join('\n')
  .replace(/[\u{10000}-\u{10ffff}]/gu, '?');
const SCREENSHOT = Buffer.alloc(150_000, CODE).toString('base64');
const USAGE = {
  input_tokens: 4,
  cache_creation_input_tokens: 1201,
  cache_read_input_tokens: 48_210,
  cache_creation: { ephemeral_5m_input_tokens: 1201, ephemeral_1h_input_tokens: 0 },
  output_tokens: 210,
  service_tier: 'standard',
};

const hex = (seed: string): string => createHash('md5').update(seed).digest('hex');
/** The same for the same seed, from 0 up to 1. */
export const chance = (seed: string): number => Number.parseInt(hex(seed).slice(0, 8), 16) / 2 ** 32;
export const uuid = (seed: string): string => hex(seed).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

function excerpt(seed: string, least: number, most: number): string {
  const start = Math.floor(chance(`${seed}at`) * (CODE.length - most));
  return CODE.slice(start, start + Math.floor(least * (most / least) ** chance(seed)));
}

/** One turn: a prompt, and five rounds of text, a tool call and its result. */
export function turn(sessionId: string, number: number, bedrock: boolean): string {
  const rows: object[] = [];
  const infix = bedrock ? 'bdrk_01' : '01';
  const add = (type: string, fields: object): void => {
    const [parentUuid, own] = [rows.length - 1, rows.length].map((index) => uuid(`${sessionId}${number}.${index}`));
    const timestamp = new Date(1_750_000_000_000 + number * 60_000 + rows.length * 1000).toISOString();
    const place = { userType: 'external', entrypoint: 'cli', cwd: '/home/user/work', sessionId, version: '2.1.358' };
    rows.push({ parentUuid, isSidechain: false, ...fields, type, uuid: own, timestamp, ...place, gitBranch: 'main' });
  };
  add('user', { message: { role: 'user', content: excerpt(`${sessionId}${number}`, 30, 1000) } });
  add('attachment', { attachment: { type: 'todo_reminder', content: [], itemCount: 0 } });
  for (let round = 0; round < 5; round++) {
    const seed = `${sessionId}${number}.${round}`;
    const [id, toolId] = ['msg', 'toolu'].map((kind) => `${kind}_${infix}${hex(kind + seed).slice(0, 22)}`);
    const text = { type: 'text', text: excerpt(`${seed}say`, 40, 1500) };
    const call = { type: 'tool_use', id: toolId, name: 'Bash', input: { command: excerpt(`${seed}do`, 30, 1500) } };
    for (const block of [text, call]) {
      const message = {
        id,
        type: 'message',
        role: 'assistant',
        model: 'claude-opus-4-6',
        content: [block],
        usage: USAGE,
      };
      add('assistant', { message, ...(!bedrock && { requestId: `req_011${hex(seed).slice(0, 21)}` }) });
    }
    const stdout = chance(`${seed}shot`) < 0.003 ? SCREENSHOT : excerpt(`${seed}out`, 50, 20_000);
    const content = [{ tool_use_id: toolId, type: 'tool_result', content: stdout, is_error: false }];
    add('user', { message: { role: 'user', content }, toolUseResult: { stdout, stderr: '', interrupted: false } });
  }
  rows.push({ type: 'last-prompt', lastPrompt: 'Go on.', sessionId });
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

/** Writes pieces until the file has at least `bytes`, and returns its size. */
export function fill(path: string, bytes: number, piece: (number: number) => string | Buffer): number {
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, 'a');
  let written = 0;
  for (let number = 0; written < bytes; number++) written += writeSync(file, Buffer.from(piece(number)));
  closeSync(file);
  return written;
}

import { CofferdamError } from '../../../base/errors.js';
import { parseObject, stringIn } from '../../../base/json.js';
import { decodeText } from '../../../base/text.js';

const STALL_MS = 5000;
const MAX_INPUT_BYTES = 64 * 1024 * 1024;

export interface HookInput {
  sessionId: string;
  transcript: string;
  cwd: string;
  /** Why a session starts, or which settings changed. */
  source: string | undefined;
  prompt: string;
  tool: string;
  toolInput: unknown;
}

const badInput = (what: string): CofferdamError =>
  new CofferdamError(
    `The hook's input from Claude Code ${what}.`,
    'Try again, and run `cofferdam doctor` if it goes on.',
  );

function readStream(stream: NodeJS.ReadableStream): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const stall = setTimeout(() => reject(badInput(`stalled for ${STALL_MS / 1000} s`)), STALL_MS);
    stream.on('error', reject).on('end', () => {
      clearTimeout(stall);
      resolve(Buffer.concat(chunks));
    });
    stream.on('data', (chunk: Buffer) => {
      stall.refresh();
      size += chunk.length;
      if (size > MAX_INPUT_BYTES) reject(badInput('is larger than 64 MB'));
      else chunks.push(chunk);
    });
  });
}

export async function readHookInput(stream: NodeJS.ReadableStream): Promise<HookInput> {
  const text = decodeText(await readStream(stream));
  const input = parseObject(text);
  if (!input) throw badInput(text.trim() === '' ? 'is empty' : 'is cut off or is not a JSON object');
  const sessionId = stringIn(input, 'session_id');
  const transcript = stringIn(input, 'transcript_path');
  if (!sessionId) throw badInput('has no session_id');
  if (transcript === undefined) throw badInput('has no transcript_path');
  const cwd = stringIn(input, 'cwd') ?? process.cwd();
  const tool = stringIn(input, 'tool_name') ?? '';
  const source = stringIn(input, 'source');
  const prompt = stringIn(input, 'prompt') ?? '';
  return { sessionId, transcript, cwd, source, prompt, tool, toolInput: input.tool_input };
}

// With no terminal, the client reports a blocked prompt as a success: the guard's message, or nothing, is the answer.
// So the guard leaves its message in a file of ours, and here that answer becomes a failure.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { EXIT } from '../../../base/errors.js';
import { isObject, stringIn } from '../../../base/json.js';
import type { Env } from '../../policy/provider.js';
import type { SealPlan } from '../../seal/plan.js';
import { readIfPresent } from '../client-files/json-file.js';
import type { Person } from '../person.js';
import { runInForeground } from './foreground.js';

type Output = AsyncIterable<Buffer>;

class BlockWatch {
  blocked = false;

  constructor(
    private readonly file: string,
    private readonly person: Person,
  ) {}

  /** The guard's message, if `answer` stands for it. A client that a tool started writes to the same file. */
  blockBehind(answer: string): string | undefined {
    const message = readIfPresent(this.file)?.toString();
    rmSync(this.file, { force: true });
    if (!message || (answer.trim() !== '' && !answer.includes(message))) return undefined;
    this.blocked = true;
    this.person.say(message);
    return message;
  }

  /** The file is written before the answer, so only what follows it is held back. */
  async *text(output: Output): AsyncGenerator<Buffer> {
    const held: Buffer[] = [];
    let answered = false;
    for await (const chunk of output) {
      if (held.length > 0 || readIfPresent(this.file)) held.push(chunk);
      else {
        answered = true;
        yield chunk;
      }
    }
    const rest = Buffer.concat(held);
    if ((answered && rest.length === 0) || !this.blockBehind(rest.toString())) yield rest;
  }

  /** An SDK waits for each line before it writes its own, so none is held back. */
  async *events(output: Output): AsyncGenerator<string> {
    const decoder = new StringDecoder();
    let partial = '';
    for await (const chunk of output) {
      const [first = '', ...more] = decoder.write(chunk).split('\n');
      const lines = [partial + first, ...more];
      partial = lines.pop() ?? '';
      for (const line of lines) yield `${this.lineFor(line)}\n`;
    }
    yield this.lineFor(partial + decoder.end());
  }

  /** With `--output-format json --verbose`, one line holds a list of all events. */
  private lineFor(line: string): string {
    if (!line.includes('"type":"result"') || !readIfPresent(this.file)) return line;
    try {
      const parsed: unknown = JSON.parse(line);
      return JSON.stringify(Array.isArray(parsed) ? parsed.map((each) => this.eventFor(each)) : this.eventFor(parsed));
    } catch {
      return line;
    }
  }

  private eventFor(event: unknown): unknown {
    if (!isObject(event) || event.type !== 'result') return event;
    const message = this.blockBehind(stringIn(event, 'result') ?? '');
    if (!message) return event;
    return { ...event, subtype: 'error_during_execution', is_error: true, result: message, errors: [message] };
  }
}

/** Like `runInForeground`, but a run in which the guard blocked a prompt or a turn fails. */
export async function runFailingIfBlocked(
  command: readonly string[],
  env: Env,
  format: string | undefined,
  person: Person,
  seal?: SealPlan,
): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), 'cofferdam-run-'));
  const file = join(folder, 'block');
  const watch = new BlockWatch(file, person);
  const status = await runInForeground(
    command,
    { ...env, COFFERDAM_BLOCK_FILE: file },
    {
      seal: seal && { ...seal, writable: [...seal.writable, folder] },
      watch: {
        filter: (output) => (format?.endsWith('json') ? watch.events(output) : watch.text(output)),
        cleanUp: () => rmSync(folder, { recursive: true, force: true }),
      },
    },
  );
  return watch.blocked ? EXIT.usage : status;
}

// A program in a pseudo-terminal, with the screen that a user would see.
import { EventEmitter, once } from 'node:events';
import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { killGroup, killLeftovers, type Launch } from './launch.js';

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  up: '\x1b[A',
  down: '\x1b[B',
  home: '\x01',
  end: '\x05',
  eraseWord: '\x17',
} as const;

const SIZE = { cols: 160, rows: 60 };
export const WAIT_LIMIT_MS = 60_000;

/** A wait that ended without what it waited for. */
export class WaitError extends Error {
  override readonly name: string = 'WaitError';

  constructor(
    readonly summary: string,
    readonly screen: string,
  ) {
    super(`${summary} The screen was:\n${screen}`);
  }
}

export interface Terminal {
  pid: number;
  /** The scrollback and the screen, as plain text. */
  screen(): string;
  /** The window title. */
  title(): string;
  write(keys: string): void;
  /** Waits until the screen shows `wanted`. Fails at once when the program ends first. */
  waitFor(wanted: string | RegExp | ((screen: string) => boolean), what?: string, limitMs?: number): Promise<void>;
  /** Waits until nothing was drawn for `ms`. */
  quiet(ms: number): Promise<void>;
  ended(): boolean;
  /** Whether it has ended in failure, and not by `kill`. */
  crashed(): boolean;
  /** The exit status, once it has ended. */
  exited: Promise<number>;
  /** Ends it and its process group. SIGHUP is what closing the window does. */
  kill(signal?: NodeJS.Signals): Promise<void>;
}

export function openTerminal({ command, args, cwd, env, signal }: Launch): Terminal {
  signal?.throwIfAborted();
  const [program = '', ...first] = command;
  const defined = Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const pty = spawn(program, [...first, ...args], {
    ...SIZE,
    name: 'xterm-256color',
    cwd,
    env: Object.fromEntries(defined),
  });
  const display = new xterm.Terminal({ ...SIZE, allowProposedApi: true, logLevel: 'off' });
  const changes = new EventEmitter().setMaxListeners(0);
  const state = { title: '', ended: false, killed: false, crashed: false, drawnAt: performance.now() };
  const abort = (): void => killGroup(pty.pid);
  signal?.addEventListener('abort', abort);

  const write = (keys: string): void => {
    if (!state.ended) pty.write(keys);
  };
  display.onData(write);
  display.onTitleChange((title) => {
    state.title = title;
  });
  pty.onData((data) => display.write(data));
  display.onWriteParsed(() => {
    state.drawnAt = performance.now();
    changes.emit('change');
  });
  const exited = new Promise<number>((resolve) => {
    pty.onExit(({ exitCode, signal: number }) => {
      killLeftovers(pty.pid);
      signal?.removeEventListener('abort', abort);
      display.write('', () => {
        state.ended = true;
        state.crashed = !state.killed && Boolean(number || exitCode);
        changes.emit('change');
        resolve(number ? 128 + number : exitCode);
      });
    });
  });

  function screen(): string {
    const { active } = display.buffer;
    const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row)?.translateToString(true) ?? '');
    return lines.join('\n').replaceAll('\u00a0', ' ').replace(/ +$/gm, '').trimEnd();
  }

  /** Resolves at the next change, or after `ms`. */
  async function change(ms: number): Promise<void> {
    const timer = setTimeout(() => changes.emit('change'), ms);
    await once(changes, 'change').finally(() => clearTimeout(timer));
    signal?.throwIfAborted();
  }

  return {
    pid: pty.pid,
    screen,
    title: () => state.title,
    write,
    ended: () => state.ended,
    crashed: () => state.crashed,
    exited,
    async waitFor(wanted, what = String(wanted), limitMs = WAIT_LIMIT_MS) {
      const shows = (text: string): boolean => {
        if (typeof wanted === 'function') return wanted(text);
        return typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text);
      };
      const deadline = performance.now() + limitMs;
      while (!shows(screen())) {
        signal?.throwIfAborted();
        if (state.ended) throw new WaitError(`The client ended before ${what}.`, screen());
        if (performance.now() > deadline) throw new WaitError(`Timed out waiting for ${what}.`, screen());
        await change(deadline - performance.now() + 1);
      }
    },
    async quiet(ms) {
      const began = performance.now();
      const left = (): number => Math.max(state.drawnAt, began) + ms - performance.now();
      while (left() > 0 && !state.ended) {
        if (performance.now() > began + WAIT_LIMIT_MS) throw new WaitError('The screen never came to rest.', screen());
        await change(left());
      }
    },
    async kill(name = 'SIGKILL') {
      state.killed = true;
      if (!state.ended) killGroup(pty.pid, name);
      await exited;
    },
  };
}

// The interactive client, driven as a user drives it. Every wait is on what the client shows.
import type { Launch } from './launch.js';
import { isWorking } from './processes.js';
import { KEYS, openTerminal, type Terminal, WAIT_LIMIT_MS, WaitError } from './terminal.js';

export interface InteractiveClient extends Terminal {
  /** The text in the prompt box; undefined while a dialog has taken its place. */
  input(): string | undefined;
  /** Types into the prompt box, and waits until the text shows there. */
  type(text: string): Promise<void>;
  /** Types a prompt or a command and presses Enter. It returns once the client has taken it. */
  submit(text: string): Promise<void>;
  /** Submits, and waits until the client has answered, refused or opened a dialog. */
  send(text: string): Promise<void>;
  /** Presses a key, and waits until the client has shown something for it and is at rest. */
  press(key: string): Promise<void>;
  /** Waits until no turn, hook or command is running. */
  settled(): Promise<void>;
  /** Ends the client in good order, so that it writes its transcript and sends what it has queued. */
  close(): Promise<void>;
}

const RULE = /^──.*─$/;
/** Without /proc to ask, only a longer stillness shows that the client is at rest. */
const REST_MS = process.platform === 'linux' ? 40 : 250;
const RESTS = 3;
const CLOSE_LIMIT_MS = 15_000;

/** The prompt box's text, and the screen above it. */
function split(screen: string): { input?: string; above: string } {
  const lines = screen.split('\n');
  const top = lines.findLastIndex((line, row) => RULE.test(line) && /^[❯!>]( |$)/.test(lines[row + 1] ?? ''));
  const bottom = lines.findIndex((line, row) => row > top && RULE.test(line));
  if (top < 0 || bottom < 0) return { above: screen };
  const input = lines.slice(top + 1, bottom).join('\n');
  return { input: input.replace(/^[❯>] ?/, ''), above: lines.slice(0, top).join('\n') };
}

const squeezed = (text = ''): string => text.replace(/\s/g, '');

/** Starts the client in a terminal without waiting for its prompt box, as for the `--resume` picker. */
export function openSession(launch: Launch): InteractiveClient {
  const terminal = openTerminal(launch);
  const input = (): string | undefined => split(terminal.screen()).input;
  const holds = (text: string): boolean => squeezed(input()).includes(squeezed(text));
  // During a turn the title's first character is a spinner.
  const busy = (screen: string): boolean =>
    /^[◐-◓\u2800-\u28ff]/.test(terminal.title()) || /esc to interrupt/.test(screen.split('\n').slice(-3).join());

  const rest = (): Promise<void> => terminal.quiet(REST_MS);

  async function settled(): Promise<void> {
    const deadline = performance.now() + WAIT_LIMIT_MS;
    for (let rests = 0; rests < RESTS && !terminal.ended(); ) {
      await terminal.waitFor((screen) => terminal.ended() || !busy(screen), 'the end of the turn');
      if (performance.now() > deadline) throw new WaitError('The client never came to rest.', terminal.screen());
      const before = terminal.screen();
      await rest();
      rests = terminal.screen() !== before || busy(before) || isWorking(terminal.pid) ? 0 : rests + 1;
    }
  }

  async function type(text: string): Promise<void> {
    await terminal.waitFor(() => input() !== undefined, 'the prompt box');
    // A leading "!" switches the box to shell mode only when it comes alone.
    if (text.startsWith('!')) {
      terminal.write('!');
      await terminal.waitFor(() => holds('!'), 'shell mode');
    }
    // A space after a command closes the menu, where Enter would pick another command with a similar name.
    terminal.write(/^\/\S+$/.test(text) ? `${text} ` : text.replace(/^!/, ''));
    await terminal.waitFor(() => holds(text), `"${text}" in the prompt box`);
    do await rest();
    while (isWorking(terminal.pid) && !busy(terminal.screen()));
  }

  async function submit(text: string): Promise<void> {
    await type(text);
    const before = squeezed(split(terminal.screen()).above);
    terminal.write(KEYS.enter);
    // A prompt that is refused may be put back in the box at once, with the reason above it.
    const taken = (screen: string): boolean => !holds(text) || squeezed(split(screen).above) !== before;
    await terminal.waitFor((screen) => terminal.ended() || taken(screen), `the client to take "${text}"`);
  }

  return {
    ...terminal,
    input,
    type,
    submit,
    settled,
    async send(text) {
      await submit(text);
      await settled();
    },
    async press(key) {
      const before = terminal.screen();
      terminal.write(key);
      await terminal.waitFor((screen) => terminal.ended() || screen !== before, `an answer to ${JSON.stringify(key)}`);
      await settled();
    },
    async close() {
      const timer = setTimeout(() => terminal.kill(), CLOSE_LIMIT_MS);
      await terminal.kill('SIGTERM').finally(() => clearTimeout(timer));
    },
  };
}

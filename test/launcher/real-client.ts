import { runHeadless } from '../../src/guard/client/headless.js';
import type { Launch } from '../../src/guard/client/launch.js';
import { openSession } from '../../src/guard/client/session.js';
import { clientForTest } from '../support/client.js';
import { CLI, CLIENTS } from '../support/scratch.js';

/** `clientForTest`, with the built `cofferdam` pointed at that client. */
export async function realClient(version: keyof typeof CLIENTS = '2.1.358', homeName?: string) {
  const world = await clientForTest(version, homeName);
  const viaCofferdam = ([command = '', ...args]: string[], env?: Record<string, string | undefined>) => ({
    ...world.launch([command, ...(command === 'audit' ? [] : ['--claude', CLIENTS[version]]), ...args], env),
    command: [process.execPath, CLI],
  });
  return {
    ...world,
    viaCofferdam,
    cofferdam: (...given: Parameters<typeof viaCofferdam>) => runHeadless(viaCofferdam(...given)),
  };
}

/** Types the launch into a bash of its own, which gives it job control. */
export function openInShell({ command, args, ...rest }: Launch) {
  const shell = openSession({ ...rest, command: ['bash', '--norc'], args: [] });
  shell.write(`${[...command, ...args].join(' ')}\r`);
  return shell;
}

/** Ctrl-Z, `fg` and `/exit`. The shell then prints `status N`. */
export async function suspendResumeAndExit(shell: ReturnType<typeof openInShell>): Promise<void> {
  shell.write('\x1a');
  await shell.waitFor('Stopped');
  shell.write('clear; fg; echo "status $?"\r');
  await shell.waitFor((screen) => !screen.includes('Stopped') && shell.input() !== undefined, 'the client again');
  // After `clear` the client redraws only part of its box, which `submit` needs whole.
  shell.write('/exit ');
  await shell.waitFor('/exit');
  shell.write('\r');
}

import { createInterface } from 'node:readline/promises';
import { CofferdamError } from '../base/errors.js';
import { printable } from '../base/text.js';
import { isToolShell } from '../guard/launcher/tool-shell.js';
import type { Proposal } from '../guard/state/relabel.js';

/** For what only a person may decide. */
export function refuseToolShell(command: string): void {
  if (!isToolShell(process.env)) return;
  throw new CofferdamError(
    `\`cofferdam ${command}\` does not run from inside Claude Code or another coding agent.`,
    'Run it yourself, in a terminal of its own.',
  );
}

/** Carries out a proposal once a person at a terminal has typed `word`. */
export async function confirmAtTerminal(word: string, propose: () => Promise<Proposal>): Promise<void> {
  refuseToolShell(word);
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new CofferdamError(
      `\`cofferdam ${word}\` needs a person to confirm it.`,
      'Run it in a terminal, with no pipe.',
    );
  }
  const proposal = await propose();
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => terminal.on('close', () => resolve('')));
  console.log(printable(proposal.question));
  const typed = await Promise.race([terminal.question(`Type "${word}" to confirm: `).catch(() => ''), closed]);
  terminal.close();
  if (typed.trim() !== word) throw new CofferdamError('That was not confirmed.', 'Nothing was changed.');
  console.log(printable(await proposal.carryOut()));
}

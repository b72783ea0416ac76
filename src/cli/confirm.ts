import { createInterface } from 'node:readline/promises';
import { CofferdamError } from '../base/errors.js';
import { printable } from '../base/text.js';
import type { Proposal } from '../plugin/overrule.js';

/** Claude Code sets these for the commands that its tools run. */
const TOOL_SHELL = ['CLAUDECODE', 'CLAUDE_PID', 'COFFERDAM_LIVE'];

/** Carries out a proposal once a person at a terminal has typed `word`. */
export async function confirmAtTerminal(word: string, propose: () => Promise<Proposal>): Promise<void> {
  if (TOOL_SHELL.some((name) => process.env[name])) {
    throw new CofferdamError(
      `\`cofferdam ${word}\` does not run from inside Claude Code.`,
      'Run it yourself, in a terminal of its own.',
    );
  }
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

import { createInterface } from 'node:readline/promises';
import { isatty } from 'node:tty';
import type { Command } from 'commander';
import { CofferdamError } from '../base/errors.js';
import { oneLine } from '../base/text.js';
import type { Person } from '../guard/launcher/person.js';
import { examples } from './options.js';
import { type Progress, showProgress } from './progress.js';

/** Fewer conversations than this are moved before a bar could be read. */
const LONG_WORK = 100;

interface Options {
  claude?: string;
  auto?: boolean;
  moveIn?: boolean;
  sealed?: boolean;
}

async function confirm(question: string): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const closed = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
  const answer = await Promise.race([lines.question(`cofferdam: ${oneLine(question)} [y/N] `), closed]);
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}

async function start(words: string[], options: Options): Promise<void> {
  const [boundary, args] = options.auto ? [undefined, words] : [words[0], words.slice(1)];
  if (!options.auto && !boundary) {
    throw new CofferdamError('Name a boundary, or `open` for none.', 'For example: cofferdam run bedrock');
  }
  const { moveIn, run } = await import('../guard/launcher/run/run.js');
  let shown: Progress | undefined;
  const endProgress = (): void => {
    shown?.end();
    shown = undefined;
  };
  const person: Person = {
    say(note) {
      endProgress();
      console.error(`cofferdam: ${oneLine(note)}`);
    },
    progress(step) {
      if ((step.total ?? 0) < LONG_WORK) return;
      shown ??= showProgress(process.stderr, process.env);
      shown.update(step);
    },
    confirm: isatty(0) && isatty(2) ? confirm : undefined,
  };
  const { claude, sealed } = options;
  const request = { boundary, claude, sealed, args, env: process.env, cwd: process.cwd(), person };
  try {
    if (options.moveIn) await moveIn(request);
    else process.exitCode = await run(request);
  } finally {
    endProgress();
  }
}

export function defineRun(program: Command): void {
  program
    .command('run')
    .summary('start Claude Code inside a boundary')
    .description(
      'Start Claude Code inside a boundary, with the guard and with a config folder of its own. The boundary is ' +
        'bedrock, vertex, foundry, a name from boundaries.json, or open for none.',
    )
    .usage('BOUNDARY [options] [-- CLAUDE_ARGS...]')
    .argument('[words...]')
    .option('--claude <path>', 'the Claude Code to start (default: `claude` on PATH)')
    .option('--auto', 'in place of BOUNDARY: pick it from the working folder, or else from the environment')
    .option('--sealed', "have Linux hide other boundaries' files and limit writes and hosts, or else refuse")
    .option('--move-in', "move the boundary's conversations out of the default config folder, and start nothing")
    .showHelpAfterError("Claude Code's own options go after `--`, as in: cofferdam run bedrock -- --continue")
    .addHelpText(
      'after',
      examples(
        'cofferdam run bedrock',
        'cofferdam run acme -- --continue',
        'cofferdam run acme --sealed',
        'cofferdam run open -- -p "Explain this repository"',
        'cofferdam run acme --move-in',
      ),
    )
    .action(start);
}

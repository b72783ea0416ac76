import type { Command } from 'commander';
import { oneLine } from '../base/text.js';
import type { Person } from '../guard/launcher/person.js';
import { examples } from './options.js';

/** The terminal's input is the program's, so nothing is asked. */
const person: Person = { say: (note) => console.error(`cofferdam: ${oneLine(note)}`), confirm: undefined };

export function defineExec(program: Command): void {
  program
    .command('exec')
    .summary('start any other program inside a boundary')
    .description(
      "Start any program with a boundary's variables, and with that boundary's own home for Claude Code, Codex and " +
        'Gemini CLI.',
    )
    .usage('BOUNDARY [options] -- PROGRAM [ARGS...]')
    .argument('<boundary>', 'bedrock, vertex, foundry, a name from boundaries.json, or open for none')
    .argument('<program...>', 'the program and its arguments')
    .option('--sealed', "have Linux hide other boundaries' files and limit writes and hosts, or else refuse")
    .showHelpAfterError('The program and its own options go after `--`, as in: cofferdam exec acme -- codex --help')
    .addHelpText('after', examples('cofferdam exec acme -- codex', 'cofferdam exec acme --sealed -- node agent.mjs'))
    .action(async (boundary: string, line: string[], { sealed = false }: { sealed?: boolean }) => {
      const { exec } = await import('../guard/launcher/exec/exec.js');
      process.exitCode = await exec({ boundary, line, sealed, env: process.env, cwd: process.cwd(), person });
    });
}

import { Command, CommanderError } from 'commander';
import { CofferdamError, EXIT, messageOf } from '../base/errors.js';
import { packageVersion } from '../base/package.js';
import { oneLine } from '../base/text.js';
import { upperCaseWindowsVariables } from '../base/variables.js';
import { COMMANDS } from './commands.js';
import { print } from './print.js';

/** Runs the command on the command line, and sets the exit status. It never rejects. */
export async function main(): Promise<void> {
  upperCaseWindowsVariables();
  const program = new Command('cofferdam')
    .description('Keeps AI agent sessions apart, and proves it.')
    .version(packageVersion())
    .enablePositionalOptions()
    .configureOutput({ writeOut: print })
    .exitOverride();
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const define of commands) define(program);
  }
  // Named here, it falls under the last heading.
  program.helpCommand(true);

  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    } else if (error instanceof CofferdamError) {
      console.error(`cofferdam: ${oneLine(`${error.message} ${error.hint}`)}`);
      process.exitCode = error.exitStatus;
    } else {
      // Node's own status for a crash is 1, which here would mean "leaked".
      console.error(`cofferdam: unexpected error: ${oneLine(messageOf(error))}`);
      process.exitCode = EXIT.inconclusive;
    }
  }
}

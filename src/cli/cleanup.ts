import type { Command } from 'commander';
import { EXIT } from '../base/errors.js';
import { oneLine } from '../base/text.js';
import { redactor, secretsIn } from '../evidence/redact.js';
import { examples, wholeNumber } from './options.js';
import { print } from './print.js';

interface Flags {
  agent?: string;
  environment?: string;
  days: number;
  all?: boolean;
  dryRun?: boolean;
}

export function defineCleanup(program: Command): void {
  program
    .command('cleanup')
    .description('remove the Managed Agents sessions and planted files that a killed check left')
    .option('--agent <id>', "only this agent's")
    .option('--environment <id>', "only this environment's; an ARN selects Bedrock")
    .option('--days <n>', 'how far back to look', wholeNumber(1, 3650), 7)
    .option('--all', 'also the sessions of checks that may still be running')
    .option('--dry-run', 'list the sessions, and delete nothing')
    .addHelpText('after', examples('cofferdam cleanup', 'cofferdam cleanup --agent agent_011C… --dry-run'))
    .action(async (flags: Flags) => {
      const { cleanUp } = await import('../check/cleanup.js');
      const clean = redactor(secretsIn(process.env));
      const whole = await cleanUp(flags, process.env, (line) => print(`${oneLine(clean(line))}\n`));
      process.exitCode = whole ? EXIT.ok : EXIT.inconclusive;
    });
}

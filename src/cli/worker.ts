import { type Command, InvalidArgumentError, Option } from 'commander';
import type { WorkerOptions } from '../worker/worker.js';
import { examples, wholeNumber } from './options.js';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** A time such as `90`, `90s` or `2h`, in milliseconds. Node's timers hold a little over 24 days. */
function timeOption(flags: string, description: string, usual: string, [least, most] = ['1ms', '24d']): Option {
  const toMs = (text: string): number => {
    const [, amount, unit = 's'] = /^(\d+(?:\.\d+)?)(ms|[smhd])?$/.exec(text) ?? [];
    return Math.round(Number(amount) * (UNIT_MS[unit] ?? Number.NaN));
  };
  return new Option(flags, description).default(toMs(usual), usual).argParser((text) => {
    if (toMs(text) >= toMs(least) && toMs(text) <= toMs(most)) return toMs(text);
    throw new InvalidArgumentError(`Give a time from ${least} to ${most}: seconds, or a number with ms, s, m, h or d.`);
  });
}

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const NOTES = `
ANTHROPIC_ENVIRONMENT_KEY holds the environment's key. It needs Linux and bubblewrap.

Networks:
  none     only the control plane; the agent's shell can reach that host too
  private  also outbound access, without the host's loopback or other sessions' ports
  host     the host's own network, which leaks between sessions

A later turn on another machine starts with empty folders, unless --state-dir is shared.`;

export function defineWorker(program: Command): void {
  program
    .command('worker')
    .description('serve a self-hosted Managed Agents environment, with a sandbox for each session')
    .addOption(
      new Option('--environment <id>', 'the environment to serve')
        .env('ANTHROPIC_ENVIRONMENT_ID')
        .makeOptionMandatory(),
    )
    .option('--concurrency <n>', 'sessions to serve side by side', wholeNumber(1, 1_000), 4)
    .addOption(
      new Option('--network <mode>', 'what a session can reach')
        .choices(['none', 'private', 'host'])
        .default('private'),
    )
    .option(
      '--mount <path[:inside][:rw]>',
      'show a folder to every session, read-only unless :rw (repeatable)',
      repeated,
    )
    .option('--env <name=value>', "set a variable in every session's shell (repeatable)", repeated)
    .addOption(timeOption('--max-idle <time>', "free a session's slot this long after its turn", '60s'))
    .addOption(timeOption('--time-limit <time>', 'interrupt a session that has held a slot this long', '6h'))
    .addOption(
      timeOption('--keep <time>', "keep a session's files this long after its last claim", '24h', ['0', '365d']),
    )
    .addOption(timeOption('--drain-timeout <time>', 'on SIGTERM, wait this long for turns to end', '5m', ['0', '24d']))
    .option('--state-dir <dir>', "where sessions' files are kept (default: $COFFERDAM_HOME/worker)")
    .addHelpText('after', NOTES)
    .addHelpText(
      'after',
      examples(
        'cofferdam worker --environment env_123',
        'cofferdam worker --environment env_123 --concurrency 16 --network none',
        'cofferdam worker --environment env_123 --mount /srv/handbook:/mnt/handbook --keep 2h',
      ),
    )
    .action(async (options: WorkerOptions) => {
      const { runWorker } = await import('../worker/worker.js');
      await runWorker(options, process.env);
    });
}

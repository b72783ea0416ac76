import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ListenAddress } from '../worker/monitor.js';
import type { WorkerOptions } from '../worker/worker.js';
import { examples, repeated, wholeNumber } from './options.js';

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

/** A size such as `512M` or `1.5G`, in bytes. */
function sizeFrom(least: string): (text: string) => number {
  const toBytes = (text: string): number => {
    const [, amount, unit = ''] = /^(\d{1,6}(?:\.\d+)?)([MGT])(?:i?B)?$/i.exec(text) ?? [];
    return Math.round(Number(amount) * 1_024 ** (2 + 'MGT'.indexOf(unit.toUpperCase())));
  };
  return (text) => {
    if (toBytes(text) >= toBytes(least)) return toBytes(text);
    throw new InvalidArgumentError(`Give a size of ${least} or more: a number with M, G or T.`);
  };
}

function listenAddress(text: string): ListenAddress {
  const [, host = '127.0.0.1', port] = /^(?:([\w.-]+|\[[\w:.]+\]):)?(\d+)$/.exec(text) ?? [];
  if (Number(port) <= 65_535) return { host: host.replace(/^\[|\]$/g, ''), port: Number(port) };
  throw new InvalidArgumentError('Give a port, as in 9464, or an address and a port, as in 0.0.0.0:9464.');
}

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
    .option('--max-memory <size>', "each session's memory (default: half of the host's)", sizeFrom('128M'))
    .option('--max-processes <n>', "each session's processes and threads (default: 2048)", wholeNumber(32, 1_000_000))
    .option('--max-disk <size>', "each session's files (default: half of the free space)", sizeFrom('1M'))
    .option(
      '--max-inodes <n>',
      "each session's files and folders (default: half of those free, up to 1000000)",
      wholeNumber(100, 1_000_000_000),
    )
    .option(
      '--metrics-port <[host:]port>',
      'serve /healthz and /metrics, on 127.0.0.1 if no host is given',
      listenAddress,
    )
    .addHelpText('after', NOTES)
    .addHelpText(
      'after',
      examples(
        'cofferdam worker --environment env_123',
        'cofferdam worker --environment env_123 --concurrency 16 --network none',
        'cofferdam worker --environment env_123 --mount /srv/handbook:/mnt/handbook --keep 2h',
        'cofferdam worker --environment env_123 --max-memory 2G --max-disk 10G --metrics-port 9464',
      ),
    )
    .action(async (options: WorkerOptions) => {
      const { runWorker } = await import('../worker/worker.js');
      await runWorker(options, process.env);
    });
}

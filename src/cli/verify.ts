import { type Command, Option } from 'commander';
import type { VerifyOptions } from '../guard/verify/verify.js';
import { commaList, examples, withRecordOptions } from './options.js';
import type { OutputOptions } from './output.js';
import { print } from './print.js';

async function listRoutes({ json }: OutputOptions): Promise<void> {
  const { ROUTES } = await import('../guard/verify/routes.js');
  const routes = ROUTES.map(({ id, title, honest = false }) => ({ id, title, honest }));
  const width = Math.max(...routes.map(({ id }) => id.length));
  const lines = routes.map(({ id, title, honest }) => `${id.padEnd(width)}  ${honest ? 'Honest use: ' : ''}${title}`);
  print(`${json ? JSON.stringify(routes, null, 2) : lines.join('\n')}\n`);
}

export function defineVerify(program: Command): void {
  const command = program
    .command('verify')
    .summary('prove on the wire that nothing leaves a boundary')
    .description(
      'Drives your Claude Code in a scratch home against loopback providers, with and without the guard, and searches every request that leaves the boundary for planted canaries. It reaches no real host.',
    )
    .option('--claude <path>', 'the client to test (default: claude on PATH)')
    .option('--plugin <dir>', 'the guard to test, or "none" for the bare client (default: the Cofferdam plugin)')
    .option('--boundary <name>', 'where to plant: a provider, or a boundary in boundaries.json (default: bedrock)')
    .addOption(new Option('--routes <a,b>', 'take only these routes').argParser(commaList).conflicts('all'))
    .option('--all', 'take every route but the slow ones')
    .option('--list', 'name every route, and run none')
    .addOption(new Option('--via <how>', 'start the client through "cofferdam run"').choices(['run']))
    .option('--sealed', 'with --via run, have the operating system seal each session (Linux)')
    .option('--accept-known-gaps', 'do not fail the run for a leak that the docs list');
  withRecordOptions(command)
    .addHelpText(
      'after',
      examples(
        'cofferdam verify',
        'cofferdam verify --all --accept-known-gaps --out report',
        'cofferdam verify --plugin none --routes resume,fork',
        'cofferdam verify --boundary vertex',
        'cofferdam verify --all --via run --sealed',
      ),
    )
    .action(async (options: VerifyOptions & OutputOptions & { list?: boolean }) => {
      if (options.list) return listRoutes(options);
      const [{ produceRecord }, { verify }] = await Promise.all([
        import('./output.js'),
        import('../guard/verify/verify.js'),
      ]);
      await produceRecord(options, (run) => verify(options, run));
    });
}

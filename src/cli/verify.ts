import { type Command, Option } from 'commander';
import type { VerifyOptions } from '../verify/verify.js';
import { commaList, examples, withRecordOptions } from './options.js';
import type { OutputOptions } from './output.js';

export function defineVerify(program: Command): void {
  const command = program
    .command('verify')
    .summary('prove on the wire that nothing crosses from Bedrock')
    .description(
      'Drives your Claude Code in a scratch home against loopback providers, with and without the guard, and searches every request that leaves Bedrock for planted canaries. It reaches no real host.',
    )
    .option('--claude <path>', 'the client to test (default: claude on PATH)')
    .option('--plugin <dir>', 'the guard to test, or "none" for the bare client (default: the Cofferdam plugin)')
    .addOption(new Option('--routes <a,b>', 'take only these routes').argParser(commaList).conflicts('all'))
    .option('--all', 'take every route but the slow ones')
    .addOption(new Option('--via <how>', 'start the client through "cofferdam run"').choices(['run']))
    .option('--accept-known-gaps', 'do not fail the run for a leak that the docs list');
  withRecordOptions(command)
    .addHelpText(
      'after',
      examples(
        'cofferdam verify',
        'cofferdam verify --all --accept-known-gaps --out report',
        'cofferdam verify --plugin none --routes resume,fork',
        'cofferdam verify --all --via run',
      ),
    )
    .action(async (options: VerifyOptions & OutputOptions) => {
      const [{ produceRecord }, { verify }] = await Promise.all([import('./output.js'), import('../verify/verify.js')]);
      await produceRecord(options, (run) => verify(options, run));
    });
}

import { type Command, Option } from 'commander';
import { oneLine } from '../base/text.js';
import { examples, verboseOption } from './options.js';
import { print } from './print.js';

const FORMAT_NAMES = ['text', 'html', 'md', 'junit', 'sarif'] as const;

interface Options {
  format: (typeof FORMAT_NAMES)[number];
  against?: string;
  verbose?: boolean;
  allowedSigners?: string;
}

export function defineReport(program: Command): void {
  program
    .command('report')
    .summary('draw a saved record as HTML, Markdown, JUnit or SARIF, or compare two')
    .description('Draws a saved record on stdout. The exit status is 0 once it is drawn, whatever its verdict.')
    .argument('<record>', 'a record of check, verify, audit or purge, or the folder that --out wrote')
    .addOption(new Option('--format <format>', 'what to draw').choices(FORMAT_NAMES).default('text'))
    .option('--against <old>', 'also show what changed since this older record')
    .option('--allowed-signers <file>', 'refuse a record that no key in this file has signed')
    .addOption(verboseOption())
    .addHelpText(
      'after',
      examples(
        'cofferdam report evidence/record.json --format html > report.html',
        'cofferdam report evidence --format md >> "$GITHUB_STEP_SUMMARY"',
        'cofferdam report evidence --allowed-signers allowed_signers',
        'cofferdam report after-upgrade.json --against before-upgrade.json',
      ),
    )
    .action(async (path: string, { format, against, verbose, allowedSigners }: Options) => {
      const { openReport } = await import('../report/open.js');
      const signatures = { allowedSigners, say: (finding: string): void => console.error(oneLine(finding)) };
      print(await openReport(path, { format, against, verbose, signatures, stream: process.stdout, env: process.env }));
    });
}

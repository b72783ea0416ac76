import { type Command, Option } from 'commander';
import { examples } from './options.js';
import { print } from './print.js';

const FORMAT_NAMES = ['text', 'html', 'md', 'junit'] as const;

interface Options {
  format: (typeof FORMAT_NAMES)[number];
  against?: string;
}

export function defineReport(program: Command): void {
  program
    .command('report')
    .summary('draw a saved record as HTML, Markdown or JUnit, or compare two')
    .description('Draws a saved record on stdout. The exit status is 0 once it is drawn, whatever its verdict.')
    .argument('<record>', 'a record of check, verify or audit, or the folder that --out wrote')
    .addOption(new Option('--format <format>', 'what to draw').choices(FORMAT_NAMES).default('text'))
    .option('--against <old>', 'also show what changed since this older record')
    .addHelpText(
      'after',
      examples(
        'cofferdam report evidence/record.json --format html > report.html',
        'cofferdam report evidence --format md >> "$GITHUB_STEP_SUMMARY"',
        'cofferdam report after-upgrade.json --against before-upgrade.json',
      ),
    )
    .action(async (path: string, { format, against }: Options) => {
      const { openReport } = await import('../report/open.js');
      print(await openReport(path, { format, against, stream: process.stdout, env: process.env }));
    });
}

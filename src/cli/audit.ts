import type { Command } from 'commander';
import { examples, withRecordOptions } from './options.js';
import type { OutputOptions } from './output.js';

export function defineAudit(program: Command): void {
  withRecordOptions(program.command('audit'))
    .summary('find conversations that have already left a boundary')
    .description(
      "Read Claude Code's transcripts, and show for each its providers, its boundary, and whether and when it " +
        'crossed. No conversation text is printed.',
    )
    .argument('[paths...]', "transcripts, or folders that hold them (default: the config folder and every boundary's)")
    .option('--label', 'also mark each conversation with the boundary that it was held in')
    .addHelpText(
      'after',
      examples('cofferdam audit', 'cofferdam audit --label', 'cofferdam audit backup/projects --out evidence'),
    )
    .action(async (paths: string[], options: OutputOptions & { label?: boolean }) => {
      const [{ audit }, { produceRecord }] = await Promise.all([import('../audit/audit.js'), import('./output.js')]);
      await produceRecord(options, (run) => audit({ ...run, paths, label: options.label === true, env: process.env }));
    });
}

import { type Command, Option } from 'commander';
import { CofferdamError } from '../base/errors.js';
import { examples, withRecordOptions } from './options.js';
import type { OutputOptions } from './output.js';

interface AuditFlags extends OutputOptions {
  label?: boolean;
  boundary?: string;
  since?: string;
  until?: string;
}

async function runAudit(paths: string[], flags: AuditFlags): Promise<void> {
  const { label = false, boundary, since, until } = flags;
  const { produceRecord } = await import('./output.js');
  const { env } = process;
  const { refuseInsideSeal } = await import('../guard/launcher/outside-seal.js');
  await refuseInsideSeal('audit', env);
  if (boundary !== undefined) {
    const { auditBoundary } = await import('../guard/audit/evidence/boundary-audit.js');
    await produceRecord(flags, (run) => auditBoundary({ ...run, paths, env, boundary, since, until }));
    return;
  }
  if (since !== undefined || until !== undefined) {
    throw new CofferdamError("--since and --until set the period of one boundary's evidence.", 'Add --boundary NAME.');
  }
  const { audit } = await import('../guard/audit/audit.js');
  await produceRecord(flags, (run) => audit({ ...run, paths, env, label }));
}

export function defineAudit(program: Command): void {
  withRecordOptions(program.command('audit'))
    .summary('find conversations that have already left a boundary')
    .description(
      "Read Claude Code's transcripts, and show for each its providers, its boundary, and whether and when it " +
        'crossed. No conversation text is printed.',
    )
    .argument('[paths...]', "transcripts, or folders that hold them (default: the config folder and every boundary's)")
    .option('--label', 'also mark each conversation with the boundary that it was held in')
    .addOption(new Option('--boundary <name>', 'evidence for one client, which names no other').conflicts('label'))
    .option('--since <date>', 'with --boundary: the first day, such as 2025-03-01, in UTC')
    .option('--until <date>', 'with --boundary: the last day')
    .addHelpText(
      'after',
      examples(
        'cofferdam audit',
        'cofferdam audit --label',
        'cofferdam audit backup/projects',
        'cofferdam audit --boundary acme --since 2025-03-01 --out evidence',
      ),
    )
    .action(runAudit);
}

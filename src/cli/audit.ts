import type { Command } from 'commander';

export function defineAudit(program: Command): void {
  program.command('audit').action(() => program.error('cofferdam audit is not built yet.', { exitCode: 2 }));
}

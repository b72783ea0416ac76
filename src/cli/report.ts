import type { Command } from 'commander';

export function defineReport(program: Command): void {
  program.command('report').action(() => program.error('cofferdam report is not built yet.', { exitCode: 2 }));
}

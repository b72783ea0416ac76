import type { Command } from 'commander';

export function defineWorker(program: Command): void {
  program.command('worker').action(() => program.error('cofferdam worker is not built yet.', { exitCode: 2 }));
}

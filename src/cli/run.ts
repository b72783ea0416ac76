import type { Command } from 'commander';

export function defineRun(program: Command): void {
  program.command('run').action(() => program.error('cofferdam run is not built yet.', { exitCode: 2 }));
}

import type { Command } from 'commander';

export function defineCleanup(program: Command): void {
  program.command('cleanup').action(() => program.error('cofferdam cleanup is not built yet.', { exitCode: 2 }));
}

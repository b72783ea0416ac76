import type { Command } from 'commander';

export function defineInit(program: Command): void {
  program.command('init').action(() => program.error('cofferdam init is not built yet.', { exitCode: 2 }));
}

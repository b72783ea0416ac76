import type { Command } from 'commander';

export function defineShellInit(program: Command): void {
  program.command('shell-init').action(() => program.error('cofferdam shell-init is not built yet.', { exitCode: 2 }));
}

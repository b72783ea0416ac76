import type { Command } from 'commander';

export function defineUninstall(program: Command): void {
  program.command('uninstall').action(() => program.error('cofferdam uninstall is not built yet.', { exitCode: 2 }));
}

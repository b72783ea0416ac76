import type { Command } from 'commander';

export function defineInstall(program: Command): void {
  program.command('install').action(() => program.error('cofferdam install is not built yet.', { exitCode: 2 }));
}

import type { Command } from 'commander';

export function defineRelease(program: Command): void {
  program.command('release').action(() => program.error('cofferdam release is not built yet.', { exitCode: 2 }));
}

import type { Command } from 'commander';

export function defineVerify(program: Command): void {
  program.command('verify').action(() => program.error('cofferdam verify is not built yet.', { exitCode: 2 }));
}

import type { Command } from 'commander';

export function defineCheck(program: Command): void {
  program.command('check').action(() => program.error('cofferdam check is not built yet.', { exitCode: 2 }));
}

import type { Command } from 'commander';

export function defineDemo(program: Command): void {
  program.command('demo').action(() => program.error('cofferdam demo is not built yet.', { exitCode: 2 }));
}

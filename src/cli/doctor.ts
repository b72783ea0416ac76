import type { Command } from 'commander';

export function defineDoctor(program: Command): void {
  program.command('doctor').action(() => program.error('cofferdam doctor is not built yet.', { exitCode: 2 }));
}

import { type Command, InvalidArgumentError, Option } from 'commander';

export const verboseOption = (): Option => new Option('--verbose', 'print every result, finding and limit');

/** `--verbose`, `--json`, `--out` and `--sign`, for a command that yields a record. */
export function withRecordOptions(command: Command): Command {
  return command
    .addOption(verboseOption())
    .option('--json', 'print the record, and nothing else, on stdout')
    .option('--out <dir>', 'also write the record and its HTML, Markdown and JUnit reports there')
    .option('--sign <ssh-key>', 'with --out: sign the record, so that `ssh-keygen -Y verify` can check it');
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

export function wholeNumber(min: number, max: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return Number(value);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function commaList(value: string): string[] {
  const names = value.split(',').map((name) => name.trim());
  if (names.includes('')) throw new InvalidArgumentError('Give names with commas between them.');
  return [...new Set(names)];
}

/** Collects the values of an option that may be given several times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

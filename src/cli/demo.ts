import { join } from 'node:path';
import type { Command } from 'commander';
import { CofferdamError, EXIT } from '../base/errors.js';
import type { Act } from '../demo/demo.js';
import type { RunRecord } from '../evidence/record.js';
import { displayOf, paint, table } from '../report/terminal/display.js';
import { examples, verboseOption } from './options.js';
import { print } from './print.js';

interface Flags {
  out?: string;
  claude?: string;
  verbose?: boolean;
}

const NEXT = [
  ['Your own agent', 'cofferdam init --from URL, or cofferdam check --help'],
  ['Your Claude Code', 'cofferdam install, then cofferdam verify'],
];

async function run({ out, claude, verbose }: Flags): Promise<void> {
  const [{ produceRecord }, { renderGlance }] = await Promise.all([
    import('./output.js'),
    import('../report/terminal/summary.js'),
  ]);
  const { introduction, acts } = await (await import('../demo/demo.js')).planDemo(claude);
  const display = displayOf(process.stdout, process.env);
  const say = (text: string, indent = 0): void => print(`${table(display, [[text]], indent).join('\n')}\n`);
  const perform = async (act: Act): Promise<RunRecord | undefined> => {
    const draw = verbose ? undefined : (record: RunRecord): string => renderGlance(record, display);
    try {
      return await produceRecord({ out: out && join(out, act.name), verbose }, act.run, draw);
    } catch (error) {
      if (!act.optional || !(error instanceof CofferdamError)) throw error;
      say(`Left out. ${error.message} ${error.hint}`, 2);
      return undefined;
    }
  };

  say(introduction);
  let asExpected = true;
  for (const [index, act] of acts.entries()) {
    print(`\n${paint(display, 'strong', `${index + 1}. ${act.title}`)}\n`);
    const record = await perform(act);
    if (!record) continue;
    asExpected &&= record.verdict === act.expected && !record.partial;
    if (record.partial) break;
    if (record.verdict !== act.expected) say(`This should have been ${act.expected}. --verbose shows more.`, 2);
  }
  print(`\n${table(display, NEXT, 0).join('\n')}\n`);
  process.exitCode = asExpected ? EXIT.ok : EXIT.inconclusive;
}

export function defineDemo(program: Command): void {
  program
    .command('demo')
    .description('see leaks found and stopped on this machine, with no key or network')
    .option('--claude <path>', 'the client to show the guard on (default: claude on PATH, if there is one)')
    .addOption(verboseOption())
    .option('--out <dir>', "also write each run's record and reports there")
    .addHelpText('after', examples('cofferdam demo', 'cofferdam demo --out demo-reports'))
    .action(run);
}

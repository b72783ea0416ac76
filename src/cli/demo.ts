import { join } from 'node:path';
import type { Command } from 'commander';
import { EXIT } from '../base/errors.js';
import { lookOf, paint, table } from '../report/terminal/look.js';
import { examples } from './options.js';
import { produceRecord } from './output.js';
import { print } from './print.js';

async function run({ out }: { out?: string }): Promise<void> {
  const { introduction, acts } = await (await import('../demo/demo.js')).planDemo();
  const look = lookOf(process.stdout, process.env);
  for (const paragraph of introduction) print(`${table(look, [[paragraph]], 0).join('\n')}\n\n`);
  const rows: string[][] = [];
  let asExpected = 0;
  for (const [index, act] of acts.entries()) {
    print(`${paint(look, 'strong', `${index + 1} of ${acts.length}: ${act.title}`)}\n\n`);
    const { verdict, partial } = await produceRecord({ out: out && join(out, act.name) }, act.run);
    print('\n');
    if (partial) break;
    if (verdict === act.expected) asExpected++;
    rows.push([verdict, verdict === act.expected ? act.title : `${act.title}: it should have been ${act.expected}`]);
  }
  print(`${table(look, rows).join('\n')}\n\nFor an agent of your own: cofferdam check --agent ID --environment ID\n`);
  process.exitCode = asExpected === acts.length ? EXIT.ok : EXIT.inconclusive;
}

export function defineDemo(program: Command): void {
  program
    .command('demo')
    .description('check a leaking and an isolated deployment on this machine, with no key or network')
    .option('--out <dir>', "also write each run's record and reports there")
    .addHelpText('after', examples('cofferdam demo', 'cofferdam demo --out demo-reports'))
    .action(run);
}

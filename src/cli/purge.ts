import type { Command } from 'commander';
import { CofferdamError } from '../base/errors.js';
import { examples, withRecordOptions } from './options.js';
import type { OutputOptions } from './output.js';
import { print } from './print.js';

interface Flags extends OutputOptions {
  dryRun?: boolean;
  confirm?: string;
}

async function askForName(name: string): Promise<void> {
  const { withDialogue } = await import('./dialogue.js');
  return withDialogue(async (_, ask) => {
    if (!ask) {
      throw new CofferdamError('Nothing was removed: nobody is at a terminal to confirm it.', `Add --confirm ${name}.`);
    }
    const typed = await ask(`Type "${name}" to confirm:`);
    if (typed !== name) throw new CofferdamError('That was not confirmed.', 'Nothing was removed.');
  });
}

async function runPurge(name: string, flags: Flags): Promise<void> {
  const { refuseToolShell } = await import('./confirm.js');
  refuseToolShell('purge');
  if (flags.confirm !== undefined && flags.confirm !== name) {
    throw new CofferdamError(`--confirm names "${flags.confirm}", not "${name}".`, 'Nothing was removed.');
  }
  const [
    { planPurge, purge, refuseDoomedFolder, refuseWhileOpen },
    { listingOf, listingText },
    { produceRecord },
    { showProgress },
  ] = await Promise.all([
    import('../guard/purge/purge.js'),
    import('../guard/purge/listing.js'),
    import('./output.js'),
    import('./progress.js'),
  ]);
  const progress = showProgress(process.stderr, process.env);
  const plan = await planPurge(name, process.env, progress.update).finally(progress.end);
  if (flags.dryRun) {
    print(flags.json ? `${JSON.stringify(listingOf(plan), null, 2)}\n` : listingText(plan));
    console.error('cofferdam: This was a dry run: nothing was removed, and there is no receipt.');
    return;
  }
  refuseWhileOpen(plan);
  if (flags.out !== undefined) refuseDoomedFolder(plan, flags.out);
  // The list names other clients' folders, so it stays out of a receipt that is piped to a file.
  process.stderr.write(listingText(plan));
  if (flags.confirm === undefined) await askForName(name);
  await produceRecord(flags, (run) => purge(plan, run));
}

export function definePurge(program: Command): void {
  withRecordOptions(program.command('purge'))
    .summary("remove a boundary's data from this machine")
    .description(
      "Remove a boundary's conversations, history, memory, caches and temp files from everywhere that Claude Code " +
        'and Cofferdam put them, search again, and give a receipt. Workspaces are never touched.',
    )
    .argument('<name>', 'the boundary, also one that is no longer in boundaries.json')
    .option('--dry-run', 'show the list, and remove nothing')
    .option('--confirm <name>', 'the name again, in place of typing it')
    .addHelpText('after', examples('cofferdam purge acme --dry-run', 'cofferdam purge acme --out receipt'))
    .action(runPurge);
}

import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { packageRoot } from '../base/package.js';
import { printable } from '../base/text.js';
import { examples } from './options.js';

const NEXT = `Next:
  cofferdam boundary add  names a client: its provider, account and folders
  cofferdam doctor        proves that the guard blocks
  cofferdam audit         shows whether anything has already crossed
  cofferdam run bedrock   starts Claude Code in a boundary, with its history and memory kept apart
  cofferdam shell-init    does that for plain \`claude\`; IDEs and the desktop app get the plugin only`;

async function printManaged(folder: string): Promise<void> {
  const [{ enablingSettings }, { managedSettingsFolder }] = await Promise.all([
    import('../guard/launcher/install/places.js'),
    import('../guard/state/settings-files.js'),
  ]);
  console.log(JSON.stringify(enablingSettings(folder), null, 2));
  console.error(
    printable(`Merge this into ${join(managedSettingsFolder(process.platform), 'managed-settings.json')} on each machine, and keep this package
at ${folder} there, readable by all. Nothing was changed here.
Tested, on Linux with that file and Claude Code 2.1.358: the guard loads with no step by the user, and stays on under
--bare, --safe-mode, --restricted, --setting-sources and a user's disableAllHooks. 2.1.81 loads it from its second start.
Add the client's own "allowedProviders": ["bedrock"] where a machine may use no other provider at all.
Not tested: macOS, Windows, and settings that come from a server, a device profile or the registry.`),
  );
}

async function installForUser(claude: string | undefined): Promise<void> {
  const [{ clientVersion, findClient }, { foldersOf }, { install }, { findWeaknesses }] = await Promise.all([
    import('../guard/client/find.js'),
    import('../guard/launcher/client-files/folders.js'),
    import('../guard/launcher/install/install.js'),
    import('../guard/launcher/doctor/weaknesses.js'),
  ]);
  const [client, folders] = [findClient(claude), foldersOf(process.env)];
  const version = await clientVersion(client, folders.env);
  const { outcome, warnings } = await install(client, folders, version);
  const done = {
    installed: 'Installed the guard',
    updated: 'Updated the guard',
    unchanged: 'The guard is already installed',
  };
  console.log(
    printable(`${done[outcome]} in ${folders.config}, for Claude Code ${version}. It loads in each new session.`),
  );
  const found = await findWeaknesses(folders, version, process.cwd());
  for (const warning of [...warnings, ...found.map(({ text, fix }) => `${text} ${fix}`)])
    console.log(printable(`\nWarning: ${warning}`));
  console.log(`\n${NEXT}`);
}

export function defineInstall(program: Command): void {
  program
    .command('install')
    .summary("install the guard into the user's Claude Code")
    .description('Install the guard as a Claude Code plugin, at user scope. Run it again after an upgrade.')
    .option('--claude <path>', 'the Claude Code to install into (default: `claude` on PATH)')
    .option(
      '--managed [folder]',
      'change nothing, and print managed settings for machines that have this package there',
    )
    .addHelpText('after', examples('cofferdam install', 'cofferdam install --managed /opt/cofferdam'))
    .action(({ claude, managed }: { claude?: string; managed?: string | true }) => {
      if (managed === undefined) return installForUser(claude);
      if (managed === true) return printManaged(packageRoot());
      // The machines that it is for may run another system, so an absolute path of any kind stays as typed.
      return printManaged(/^([a-z]:|[\\/])/i.test(managed) ? managed : resolve(managed));
    });
}

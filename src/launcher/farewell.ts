// What is left after an uninstall, and how to go on with it.
import { messageOf } from '../base/errors.js';
import { shellQuote } from '../base/text.js';
import { type Config, findBoundary } from '../boundary/config.js';
import { PROVIDERS } from '../boundary/provider.js';
import { loadConfig } from '../state/state.js';
import { type BoundaryFolder, type Folders, listBoundaryFolders } from './folders.js';
import { isCredential } from './user-copy.js';

function wayIn({ path, label }: BoundaryFolder, config: Config): string[] {
  const boundary = label && findBoundary(config, label.name);
  if (!boundary) return ['', `${path} holds the conversations of a boundary that is no longer defined.`];
  const own = PROVIDERS[boundary.provider].switch;
  const variables = Object.entries({ CLAUDE_CONFIG_DIR: path, ...(own && { [own]: '1' }), ...boundary.env })
    .filter(([name, value]) => !isCredential(name, value))
    .map(([name, value]) => `${name}=${shellQuote(value)}`);
  return [
    '',
    `To resume a conversation of "${boundary.name}", with the guard or without this package:`,
    `  cofferdam run ${boundary.name} -- --resume`,
    `  ${variables.join(' ')} claude --resume`,
  ];
}

async function waysIn(folders: Folders): Promise<string[]> {
  const config = await loadConfig(folders.state);
  return (await listBoundaryFolders(folders, config)).flatMap((folder) => wayIn(folder, config));
}

export async function farewell(folders: Folders): Promise<string> {
  return [
    `Labels are kept in ${folders.state.root}, and apply again after \`cofferdam install\`. Until then nothing stops`,
    'plain `claude` from resuming a labelled conversation in the wrong place: use `cofferdam run BOUNDARY -- --resume`.',
    'If your shell starts with a `cofferdam shell-init` line, take it out before you remove the package.',
    ...(await waysIn(folders).catch((error) => [
      '',
      `The boundaries' folders could not be listed: ${messageOf(error)}`,
    ])),
  ].join('\n');
}

// What is left after an uninstall, and how to go on with it.
import { isCredential } from '../../../base/credentials.js';
import { messageOf } from '../../../base/errors.js';
import { shellQuote } from '../../../base/text.js';
import { findBoundary, type GuardConfig } from '../../policy/config.js';
import { PROVIDERS } from '../../policy/provider.js';
import { loadGuardConfig } from '../../state/state.js';
import { type BoundaryFolder, type ClientFolders, listBoundaryFolders } from '../client-files/folders.js';

function howToResume({ path, label }: BoundaryFolder, config: GuardConfig): string[] {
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

async function howToResumeEach(folders: ClientFolders): Promise<string[]> {
  const config = await loadGuardConfig(folders.state);
  return (await listBoundaryFolders(folders, config)).flatMap((folder) => howToResume(folder, config));
}

export async function uninstallNotes(folders: ClientFolders): Promise<string> {
  return [
    `Labels are kept in ${folders.state.root}, and apply again after \`cofferdam install\`. Until then nothing stops`,
    'plain `claude` from resuming a labelled conversation in the wrong place: use `cofferdam run BOUNDARY -- --resume`.',
    'If your shell starts with a `cofferdam shell-init` line, take it out before you remove the package.',
    ...(await howToResumeEach(folders).catch((error) => [
      '',
      `The boundaries' folders could not be listed: ${messageOf(error)}`,
    ])),
  ].join('\n');
}

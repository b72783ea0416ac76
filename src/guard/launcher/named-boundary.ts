// The boundary that a command is asked about.
import { CofferdamError } from '../../base/errors.js';
import { findBoundary, type GuardConfig } from '../policy/config.js';
import { type Label, labelOf } from '../policy/label.js';
import { type ClientFolders, listBoundaryFolders } from './client-files/folders.js';

/** One that has gone from the config is still known by its folder. The error names no other boundary. */
export async function labelNamed(name: string, folders: ClientFolders, config: GuardConfig): Promise<Label> {
  const boundary = findBoundary(config, name) ?? config.boundaries.find(({ formerly }) => formerly.includes(name));
  if (boundary) return labelOf(boundary);
  const kept = (await listBoundaryFolders(folders, config)).find(({ label }) => label?.name === name);
  if (kept?.label) return kept.label;
  throw new CofferdamError(`There is no boundary "${name}".`, '`cofferdam boundary list` shows their names.');
}

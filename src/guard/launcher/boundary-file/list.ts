// `cofferdam boundary list`.
import { type Boundary, identityOf, type Takes } from '../../policy/config.js';
import type { Provider } from '../../policy/provider.js';
import { loadGuardConfig } from '../../state/state.js';
import { folderFor } from '../boundary-folder/prepare.js';
import { carriesSecret } from '../boundary-folder/secrets.js';
import { type ClientFolders, listBoundaryFolders } from '../client-files/folders.js';
import { profilesOf } from './checks.js';

export interface ListedBoundary {
  name: string;
  provider: Provider;
  /** Only the variables that identify it, since any other may be a credential. */
  env: Record<string, string>;
  profiles: string[];
  paths: readonly string[];
  takes: Takes;
  /** Its config folder, which is made at its first launch. */
  folder: string;
  source: string | undefined;
}

function shownEnv(boundary: Boundary): Record<string, string> {
  const shown = identityOf(boundary).map(([name, value]) => [name, carriesSecret(value) ? '(hidden)' : value]);
  return Object.fromEntries(shown);
}

export async function listBoundaries(folders: ClientFolders): Promise<ListedBoundary[]> {
  const config = await loadGuardConfig(folders.state);
  const present = await listBoundaryFolders(folders, config);
  return config.boundaries.map((boundary) => ({
    name: boundary.name,
    provider: boundary.provider,
    env: shownEnv(boundary),
    profiles: profilesOf(boundary),
    paths: boundary.paths,
    takes: boundary.takes ?? {},
    folder: folderFor(boundary, folders, present),
    source: boundary.source,
  }));
}

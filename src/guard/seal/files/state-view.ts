// The state folder and the default config folder, as a sealed session sees them.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SEAL_RECORD } from '../../state/seal-record.js';
import { FORMAT_VERSION } from '../../state/state.js';
import { boundaryFolders, FOLDER_RECORD } from '../../state/transcripts.js';
import type { SealPlan } from '../plan.js';
import { withoutLastSessions, withoutOthersSecrets } from './copies.js';
import { cover, factsOf, type Rule, realPath } from './mounts.js';

/** What the hooks write. These hold ids, labels and hashes, and no text of a conversation. */
const KEPT_BY_HOOKS = ['marks', 'endpoints', 'seen', 'read', 'notes', 'log', 'told', 'untraced'];

/** Where sessions of any boundary that were started with plain `claude` have left text. */
const CONVERSATION_DATA = `projects plans agent-memory file-history tasks todos teams jobs debug usage-data paste-cache
  image-cache session-env shell-snapshots sessions backups telemetry history.jsonl .credentials.json`.split(/\s+/);

function madeFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return realPath(path);
}

/** Only what is listed here shows, so the host log and other launches' settings do not. */
export function stateRules({ state, place, folder }: SealPlan, scratch: string): Rule[] {
  const root = madeFolder(state.root);
  const made = (name: string, text: string): Rule => {
    const source = join(scratch, name);
    writeFileSync(source, text);
    return { path: join(root, name), access: 'fixed', source };
  };
  const document = (name: string, fields: object): Rule => made(name, JSON.stringify({ v: FORMAT_VERSION, ...fields }));
  const shown = (name: string, access: Rule['access']): Rule => {
    const path = join(root, name);
    return { path, access, source: realPath(path) };
  };
  for (const name of KEPT_BY_HOOKS) madeFolder(join(root, name));
  const usersFile = join(root, 'boundaries.json');
  const copy = factsOf(usersFile) && made('boundaries.json', withoutOthersSecrets(usersFile, place.boundary?.name));
  const ownFolder: Rule[] = [
    { path: realPath(folder), access: 'write' },
    // It says whose folder this is, and the next launch believes it.
    { path: realPath(join(folder, FOLDER_RECORD)), access: 'fixed' },
  ];
  return [
    { path: root, access: 'empty' },
    { path: madeFolder(boundaryFolders(state)), access: 'absent' },
    ...KEPT_BY_HOOKS.map((name) => shown(name, 'write')),
    factsOf(join(root, 'format.json')) ? shown('format.json', 'fixed') : document('format.json', {}),
    document(SEAL_RECORD, { name: place.boundary?.name ?? 'open' }),
    // It may be a link into a repository of dotfiles, which the session works in.
    ...(copy ? [copy, { ...copy, path: realPath(usersFile) }] : []),
    { path: realPath(state.machineFile), access: 'fixed' },
    ...(place.boundary ? ownFolder : []),
  ];
}

function stateFileRules(stateFile: string, scratch: string): Rule[] {
  if (!factsOf(stateFile)?.isFile()) return [];
  const source = join(scratch, 'claude.json');
  writeFileSync(source, withoutLastSessions(stateFile));
  return [{ path: realPath(stateFile), access: 'fixed', source }, ...cover(`${stateFile}.backup`, 'empty')];
}

/** A boundary's session reads the user's plugins, skills and scripts there, and nothing that conversations left. */
export function defaultFolderRules({ state, place, folder, stateFile }: SealPlan, scratch: string): Rule[] {
  const { clientFolder, home } = state;
  // Every unsealed session logs what its MCP servers said here, whichever config folder it has.
  const serverLogs = join(home, '.cache', 'claude-cli-nodejs');
  if (!place.boundary) return [{ path: madeFolder(clientFolder), access: 'write' }, ...cover(serverLogs, 'private')];
  const data = [...CONVERSATION_DATA.map((name) => join(clientFolder, name)), serverLogs];
  return [
    { path: realPath(clientFolder), access: 'fixed' },
    ...stateFileRules(stateFile, scratch),
    ...data.flatMap((path) => cover(path, 'empty')),
    // The boundary's `plugins` is a link to the user's, so what plugins keep would reach every session.
    {
      path: madeFolder(join(clientFolder, 'plugins', 'data')),
      access: 'write',
      source: ownPluginData(folder),
    },
  ];
}

/** The session can write beside it, and could leave a link in its place for the next launch to follow. */
function ownPluginData(folder: string): string {
  const path = join(realPath(folder), 'plugin-data');
  if (realPath(path) !== path) rmSync(path);
  return madeFolder(path);
}

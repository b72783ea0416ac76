// The one `--settings` that the client gets. It beats every settings file but the managed ones.
import { createHash } from 'node:crypto';
import { realpathSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../base/json.js';
import { below, tidyPath } from '../boundary/path.js';
import type { Destination } from './destination.js';
import { namesIn } from './folders.js';
import { jsonText, writeIfChanged } from './json-file.js';
import { decidingLayer, mergeSettings, variablesOf } from './settings.js';
import { isCredential } from './user-copy.js';

/** A background session may be started again from its settings long after we have ended. */
const KEEP_MS = 30 * 24 * 60 * 60 * 1000;

function spellings(folder: string): string[] {
  try {
    return [...new Set([folder, realpathSync(folder)])].map(tidyPath);
  } catch {
    return [tidyPath(folder)];
  }
}

/** `Read` also covers Grep, Glob and `@`. The `Bash` rules stop a command that names the folder. */
export function denyRules(folder: string, home: string): string[] {
  return spellings(folder).flatMap((path) => {
    const pattern = `/${path.replace(/^([a-z]):/i, (_, drive) => `/${drive.toLowerCase()}`).replace(/[*?[\]]/g, '\\$&')}/**`;
    const text = (below(home, path) || path).replace(/[*\\]/g, '\\$&');
    const rule = (tool: string, content: string): string => `${tool}(${content.replace(/[\\()]/g, '\\$&')})`;
    return [rule('Read', pattern), rule('Edit', pattern), rule('Bash', `*${text}/*`), rule('Bash', `*${text}`)];
  });
}

/** Outside, the parent is denied, which also covers a boundary that is first used while this session runs. */
function deniedFolders({ place, folders, folder, boundaryFolders }: Destination): string[] {
  return place.boundary
    ? boundaryFolders.map(({ path }) => path).filter((path) => path !== folder)
    : [folders.boundaries];
}

export function launchSettings(to: Destination, pins: Record<string, string>): JsonObject {
  const deny = deniedFolders(to).flatMap((folder) => denyRules(folder, to.folders.state.home));
  const exportsKeys = to.place.boundary?.env.AWS_PROFILE && decidingLayer('awsCredentialExport', to.layers);
  return mergeSettings(to.own, {
    env: pins,
    permissions: { deny },
    enabledPlugins: { 'cofferdam@inline': true },
    ...(exportsKeys && exportsKeys.scope !== 'flag' && { awsCredentialExport: '' }),
  });
}

/** JSON on the command line is there for every user of the machine to read, so what may be secret goes in a file. */
export function settingsArgument({ folders, own }: Destination, settings: JsonObject): string {
  const secret = Object.entries(variablesOf(settings)).some(([name, value]) => value && isCredential(name, value));
  if (!secret && Object.keys(own).length === 0) return JSON.stringify(settings);
  const [folder, text, now] = [join(folders.state.root, 'launch'), jsonText(settings), new Date()];
  const path = join(folder, `${createHash('sha256').update(text).digest('hex').slice(0, 16)}.json`);
  writeIfChanged(path, text);
  utimesSync(path, now, now);
  for (const old of namesIn(folder).map((name) => join(folder, name))) {
    const used = statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (used < now.getTime() - KEEP_MS) rmSync(old, { force: true });
  }
  return path;
}

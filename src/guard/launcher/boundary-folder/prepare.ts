// A boundary's own config folder, brought up to date with the user's before each launch.
import { existsSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CofferdamError } from '../../../base/errors.js';
import { type JsonObject, parseObject } from '../../../base/json.js';
import type { Boundary } from '../../policy/config.js';
import { labelKey, labelOf } from '../../policy/label.js';
import { readDocument, writeDocument } from '../../state/state.js';
import { FOLDER_RECORD } from '../../state/transcripts.js';
import type { BoundaryFolder, ClientFolders } from '../client-files/folders.js';
import { jsonText, objectAt, parseJsonObject, readJsonObject, writeIfChanged } from '../client-files/json-file.js';
import { RETENTION, settingsText } from '../client-files/retention.js';
import { type CopiedHashes, copyInstructions } from './copied-files.js';
import { type JsonEntry, refreshCopiedKeys } from './copied-keys.js';
import { type FindForeign, type SettingsCopy, settingsCopy, stateCopy } from './copied-settings.js';
import { followUser, type LastCopy, lastCopyIn, NO_COPY, pathsIn } from './kept-changes.js';
import { type FailedLinks, failedLinksNote, linkSkills, linkTools } from './linked-tools.js';

export interface PreparedFolder {
  /** This was the boundary's first launch. */
  fresh: boolean;
  /** Credentials that the user's files hold and the copies do not. */
  credentials: Record<string, string>;
  /** The user's settings that hold a secret, and so must reach the client another way. */
  withheld: JsonObject;
}

/** The folder that is this boundary's, or the one that will be. */
export function folderFor(boundary: Boundary, folders: ClientFolders, present: readonly BoundaryFolder[]): string {
  const key = labelKey(labelOf(boundary));
  const own = present.find(({ label }) => label && labelKey(label) === key);
  const taken = present.some(
    ({ path, label }) => label && basename(path).toLowerCase() === boundary.name.toLowerCase(),
  );
  return own?.path ?? join(folders.boundaries, taken ? key : boundary.name);
}

/** The client writes "not yet" for these by itself, which is no choice that was made inside. */
const isFirstRunAnswer = ([path]: JsonEntry): boolean =>
  path.at(-2) !== 'mcpServers' && /^(has|last)[A-Z]|^installMethod$/.test(path.at(-1) ?? '');

/** The secret of a server or hook that was removed inside has no business in the session. */
function credentialsInUse({ credentials, withheld = [] }: SettingsCopy, own: JsonObject): Record<string, string> {
  const text = JSON.stringify([own, withheld]);
  const isUsed = ([name]: [string, string]): boolean => !/^COFFERDAM_(MCP|COMMAND)_/.test(name) || text.includes(name);
  return Object.fromEntries(Object.entries(credentials).filter(isUsed));
}

/** The user's settings and the boundary's. Undefined when one is broken, and the last copy is safe to go on with. */
function readBothSettings(
  from: string,
  to: string,
  copiedBefore: boolean,
  say: (note: string) => void,
): { user: JsonObject; own: JsonObject } | undefined {
  const [userText, ownText] = [settingsText(from), settingsText(to)];
  try {
    const user = parseJsonObject(userText, join(from, 'settings.json'));
    return { user, own: parseJsonObject(ownText, join(to, 'settings.json')) };
  } catch (error) {
    if (!(error instanceof CofferdamError)) throw error;
    const mayKeepLonger = userText.includes(RETENTION) || (!parseObject(ownText) && ownText.includes(RETENTION));
    if (!copiedBefore || mayKeepLonger) {
      const risk = 'Without your settings, Claude Code might delete conversations that you meant to keep.';
      throw new CofferdamError(`${error.message} ${risk}`, `Nothing was moved or started. ${error.hint}`);
    }
    say(`${error.message} This boundary's settings.json was not refreshed.`);
    return undefined;
  }
}

export async function prepareFolder(
  boundary: Boundary,
  folder: string,
  folders: ClientFolders,
  findForeign: FindForeign,
  say: (note: string) => void,
): Promise<PreparedFolder> {
  // The record tells what was copied last time from what was set inside the boundary.
  const recordName = `claude/${basename(folder)}/${FOLDER_RECORD}`;
  const record = await readDocument(folders.state, recordName);
  const fresh = record?.['settings.json'] === undefined;
  const settings = readBothSettings(folders.config, folder, !fresh, say);
  const prepared: PreparedFolder = { fresh, credentials: {}, withheld: {} };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A file that is gone was not emptied on purpose, so it starts afresh.
  const lastCopy = (name: string): LastCopy => (existsSync(join(folder, name)) ? lastCopyIn(record, name) : NO_COPY);

  function take(copy: SettingsCopy, own: JsonObject, last: LastCopy): LastCopy {
    const copied = followUser(own, copy.entries, last);
    refreshCopiedKeys(prepared.withheld, [], copy.withheld ?? []);
    Object.assign(prepared.credentials, credentialsInUse(copy, own));
    return copied;
  }

  function refreshState(): LastCopy {
    const [name, path] = ['.claude.json', join(folder, '.claude.json')];
    try {
      const copy = stateCopy(readJsonObject(folders.stateFile) ?? {}, findForeign, boundary.takes);
      const own = readJsonObject(path) ?? {};
      const before = JSON.stringify(own);
      const copied = take(copy, own, lastCopy(name));
      refreshCopiedKeys(own, [], copy.entries.filter(isFirstRunAnswer));
      // A client that is running in this boundary writes the file too, so it is touched only for a real change.
      if (JSON.stringify(own) !== before) writeIfChanged(path, jsonText(own));
      return copied;
    } catch (error) {
      if (!(error instanceof CofferdamError)) throw error;
      say(`${error.message} This boundary's ${name} was not refreshed.`);
      return lastCopyIn(record, name);
    }
  }

  function refreshSettings(user: JsonObject, own: JsonObject): LastCopy {
    const copy = settingsCopy(user, findForeign, boundary.takes);
    const before = JSON.stringify(own);
    const setInside = own[RETENTION] !== record?.[RETENTION] ? own[RETENTION] : undefined;
    const copied = take(copy, own, lastCopy('settings.json'));
    // The client deletes by this key, so neither a guess about an older record nor its mere loss may shorten the time.
    const days = setInside ?? user[RETENTION];
    if (days !== undefined) own[RETENTION] = days;
    // The client would pass over a file with a comment in it.
    const changed = JSON.stringify(own) !== before || !parseObject(settingsText(folder));
    if (changed) writeIfChanged(join(folder, 'settings.json'), jsonText(own));
    return copied;
  }

  const failed: FailedLinks = new Map();
  linkTools(folders.config, folder, failed);
  const skills = linkSkills(folders.config, folder, boundary.takes?.skills, objectAt(record, 'skills'), failed);
  const unlinked = failed.size > 0 ? [...failed.keys()] : undefined;
  if (unlinked && String(unlinked) !== String(record?.unlinked)) say(failedLinksNote(folder, failed));
  // In the client's order: a variable of the second beats one of the first.
  const ofState = refreshState();
  const ofSettings = settings ? refreshSettings(settings.user, settings.own) : lastCopyIn(record, 'settings.json');
  const now = {
    label: labelOf(boundary),
    // For `purge`, once the boundary has gone from boundaries.json.
    paths: boundary.paths,
    '.claude.json': ofState.paths,
    'settings.json': ofSettings.paths,
    digests: { '.claude.json': ofState.digests, 'settings.json': ofSettings.digests },
    [RETENTION]: (settings?.user ?? record)?.[RETENTION],
    leftBehind: settings ? findForeign(settings.user) : pathsIn(record, 'leftBehind'),
    files: copyInstructions(folders.config, folder, objectAt(record, 'files') as CopiedHashes, say),
    skills,
    unlinked,
  };
  if (now.leftBehind.length > 0 && String(now.leftBehind) !== String(pathsIn(record, 'leftBehind'))) {
    const keys = now.leftBehind.map((path) => path.join('.')).join(', ');
    const own = join(folder, 'settings.json');
    say(`Left out as another provider's or account's: ${keys}. Set this boundary's own in ${own}.`);
  }
  const changed = JSON.stringify({ v: record?.v, ...now }) !== JSON.stringify(record);
  if (changed) await writeDocument(folders.state, recordName, now);
  return prepared;
}

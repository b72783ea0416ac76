// `cofferdam sessions`: the conversations in every config folder, and how to go on with each.
import { existsSync } from 'node:fs';
import { messageOf } from '../../../base/errors.js';
import { shellQuote } from '../../../base/text.js';
import { type Boundary, findBoundary, type GuardConfig } from '../../policy/config.js';
import { currentLabels, isSameBoundary, type Label } from '../../policy/label.js';
import { isAbsolute } from '../../policy/path.js';
import { ownersOf } from '../../policy/place.js';
import type { Env } from '../../policy/provider.js';
import { spellingFinder } from '../../state/repository.js';
import { type Skim, skimmer } from '../../state/skim.js';
import { loadGuardConfig } from '../../state/state.js';
import { overviewOf } from '../../transcript/ends.js';
import { foldersOf, listBoundaryFolders } from '../client-files/folders.js';
import { labelNamed } from '../named-boundary.js';
import { findToolShell, type ToolShell } from '../tool-shell.js';
import { batchesOf } from './batches.js';
import { conversationsIn, type StoredConversation } from './find.js';

const OPEN = 'open';

export interface ListedConversation {
  id: string;
  /** Null where it has none, or this shell may not see it. */
  title: string | null;
  date: string;
  /** Its working folder. */
  folder: string | null;
  /** `open` for none. */
  boundary: string;
  transcript: string;
  /** A command line. Null where it can go on nowhere, and `note` says why. */
  resume: string | null;
  note?: string;
}

export interface Listing {
  /** The newest first. */
  conversations: ListedConversation[];
  /** For each transcript that could not be listed, why. */
  faults: string[];
  hidesTitles: boolean;
}

interface Surroundings {
  config: GuardConfig;
  shell: ToolShell | undefined;
  skim: Skim;
  placeOf(folder: string): Promise<{ owners: Boundary[]; exists: boolean }>;
}

/** The boundary to give to `run`. `owners` are those of its working folder. */
function wayOn(
  labels: readonly Label[],
  owners: readonly Boundary[],
  config: GuardConfig,
): { to?: string; note?: string } {
  const [label, second] = labels;
  const [owner] = owners;
  if (!label) return owner ? { to: owner.name, note: `It is open, in a folder of "${owner.name}".` } : { to: OPEN };
  if (second)
    return { note: `It has been in "${label.name}" and "${second.name}", so it needs \`cofferdam release\`.` };
  if (!findBoundary(config, label.name)) return { note: `"${label.name}" is no longer in boundaries.json.` };
  if (!owner || owners.some(({ name }) => name === label.name)) return { to: label.name };
  const adopter = label.fingerprint ? undefined : owners.find(({ provider }) => provider === label.provider);
  if (adopter) return { to: adopter.name, note: `It waits to be adopted by "${adopter.name}".` };
  return { to: label.name, note: `Its folder belongs to "${owner.name}", so resume it from another.` };
}

/** A model reads what a tool shell prints. An open conversation may hold any client's text, so it is shown to none. */
function maySeeTitle({ shell, config }: Surroundings, labels: readonly Label[], owners: readonly Boundary[]): boolean {
  if (!shell) return true;
  const own = shell.label;
  if (!own || (owners.length > 0 && !owners.some(({ name }) => name === own.name))) return false;
  return labels.length > 0 && labels.every((label) => isSameBoundary(label, own, config));
}

/** `under` are the names by which it is asked for. */
async function describe(
  { sessionId, transcript }: StoredConversation,
  around: Surroundings,
): Promise<{ listed: ListedConversation; under: string[] }> {
  const { history, ends } = await around.skim(transcript);
  const { title, date, folders } = overviewOf(ends);
  const [folder] = folders;
  const { owners = [], exists = false } = folder && isAbsolute(folder) ? await around.placeOf(folder) : {};
  const labels = currentLabels(history.labels, around.config);
  const names = labels.length > 0 ? labels.map(({ name }) => name) : [OPEN];
  const { to, note } = wayOn(labels, owners, around.config);

  const mayWorkThere = folder && exists && (owners.length === 0 || owners.some(({ name }) => name === to));
  // From another folder an early client finds a conversation only by its path.
  const resume = mayWorkThere
    ? `cd ${shellQuote(folder)} && cofferdam run ${to} -- --resume ${shellQuote(sessionId)}`
    : `cofferdam run ${to} -- --resume ${shellQuote(transcript)}`;
  const listed: ListedConversation = {
    id: sessionId,
    title: (maySeeTitle(around, labels, owners) && title) || null,
    date,
    folder: folder ?? null,
    boundary: names[0] ?? OPEN,
    transcript,
    resume: to ? resume : null,
    ...(note && { note }),
  };
  return { listed, under: to && labels.length > 0 ? [...names, to] : names };
}

/** With a `name`, that boundary's and those that wait for it to adopt them. It writes nothing. */
export async function listConversations(name: string | undefined, env: Env): Promise<Listing> {
  const folders = foldersOf(env);
  const { state } = folders;
  const config = await loadGuardConfig(state);
  const wanted = name === undefined || name === OPEN ? name : (await labelNamed(name, folders, config)).name;
  const spellingsOf = spellingFinder(state);
  const places = new Map<string, ReturnType<Surroundings['placeOf']>>();
  const around: Surroundings = {
    config,
    shell: await findToolShell(state, env, config),
    skim: skimmer(state, config),
    placeOf(folder) {
      const place =
        places.get(folder) ??
        spellingsOf(folder).then((all) => ({ owners: ownersOf(all, config), exists: existsSync(folder) }));
      places.set(folder, place);
      return place;
    },
  };

  const stored = [folders.config, ...(await listBoundaryFolders(folders, config)).map(({ path }) => path)]
    .flatMap((folder) => conversationsIn(folder))
    .filter(({ sessionId }) => !sessionId.startsWith('agent-'));
  const listing: Listing = { conversations: [], faults: [], hidesTitles: around.shell !== undefined };
  async function add(conversation: StoredConversation): Promise<void> {
    try {
      const { listed, under } = await describe(conversation, around);
      if (wanted === undefined || under.includes(wanted)) listing.conversations.push(listed);
    } catch (error) {
      listing.faults.push(`${conversation.transcript} is not listed: ${messageOf(error)}`);
    }
  }
  for (const { batch } of batchesOf(stored)) await Promise.all(batch.map(add));
  listing.conversations.sort((one, other) => Date.parse(other.date) - Date.parse(one.date));
  return listing;
}

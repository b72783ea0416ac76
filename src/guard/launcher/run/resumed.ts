// Which conversation the client's arguments resume.
import { foreignLabels, type History, objectionToConversation } from '../../policy/decide.js';
import { skimmer } from '../../state/skim.js';
import {
  type ConversationWithHistory,
  conversationsIn,
  findNamed,
  newestFirst,
  type Resume,
  type StoredConversation,
  withHistory,
} from '../conversations/find.js';
import type { Destination } from './destination.js';

/** How many of the default folder's conversations `--continue` tries first, before all the older ones. */
const RECENT = 20;

/** It has a label, and none that is foreign to the destination. */
export function belongsTo({ place, config }: Destination, { labels }: History): boolean {
  return labels.length > 0 && foreignLabels(labels, place, config).length === 0;
}

function awaitsAdoption({ place, config }: Destination, history: History): boolean {
  return objectionToConversation(history, place, config)?.kind === 'unadopted';
}

/** The last look before the client would start afresh. There may be thousands, so they are only skimmed. */
async function findAmongOlder(
  to: Destination,
  sorted: readonly StoredConversation[],
): Promise<StoredConversation | undefined> {
  const skim = skimmer(to.folders.state, to.config);
  for (const stored of sorted) {
    // What cannot be read cannot be resumed either.
    const history = (await skim(stored.transcript).catch(() => undefined))?.history;
    if (history && (belongsTo(to, history) || awaitsAdoption(to, history))) return stored;
  }
  return undefined;
}

/**
 * What `--continue` means: the newest here, or a newer one of this boundary that lies in the default folder. With
 * neither it is the newest that waits to be adopted, so that `run` asks about it and no history seems to vanish.
 */
async function findLatest(to: Destination): Promise<StoredConversation | undefined> {
  const searched = [...new Set([to.folder, to.folders.config])];
  const sorted = newestFirst(searched.flatMap((folder) => conversationsIn(folder, to.cwds[0])));
  let waiting: StoredConversation | undefined;
  for (const stored of sorted.slice(0, RECENT)) {
    if (stored.folder === to.folder) return stored;
    const { history } = await withHistory(to.folders.state, stored);
    if (belongsTo(to, history)) return stored;
    if (awaitsAdoption(to, history)) waiting ??= stored;
  }
  return sorted.find((stored) => stored.folder === to.folder) ?? waiting ?? findAmongOlder(to, sorted.slice(RECENT));
}

/** Other boundaries' folders are searched too, so that a refusal can say where the conversation belongs. */
export async function findResumed(
  to: Destination,
  resume: Resume | undefined,
): Promise<ConversationWithHistory | undefined> {
  if (!resume) return undefined;
  const { folders, folder, boundaryFolders, cwds } = to;
  const searched = [...new Set([folder, folders.config, ...boundaryFolders.map(({ path }) => path)])];
  const stored =
    resume.kind === 'latest' ? await findLatest(to) : await findNamed(folders.state, resume, searched, cwds[0]);
  return stored && withHistory(folders.state, stored);
}

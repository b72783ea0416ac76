// One boundary's conversations, wherever they lie. It writes nothing.

import type { ClientFolders } from '../launcher/client-files/folders.js';
import type { GuardConfig } from '../policy/config.js';
import { currentLabels, isSameBoundary, type Label } from '../policy/label.js';
import { ownersOf } from '../policy/place.js';
import { conversationAt } from '../state/transcripts.js';
import { livePath } from './find.js';
import { type AuditedTranscript, type ReadRequest, readTranscripts } from './read-all.js';

/**
 * - `own`: it has the boundary's label, or lies in its config folder.
 * - `released`: it had the label until a person freed it.
 * - `unadopted`: it names only the boundary's provider, and worked in the boundary's `paths`.
 * - `outsider`: it never was the boundary's, and took in its folder or its files.
 */
export type Tie = 'own' | 'released' | 'unadopted' | 'outsider';

export interface BoundaryConversation {
  sessionId: string;
  /** Its subagents' transcripts are not listed. One that the client replaced, `.jsonl.superseded-…`, is. */
  transcript: string;
  /** The config folder that holds it. */
  folder: string | undefined;
  tie: Tie;
  /** It also went on elsewhere, or has another's label or files, so it may hold data that is not this boundary's. */
  crossed: boolean;
  /** The other boundaries whose label it has or had. */
  others: Label[];
}

export function tieOf(transcript: AuditedTranscript, boundary: Label, config: GuardConfig): Tie | undefined {
  const { replayed, steps, labels, everLabelled } = transcript;
  const isIt = (label: Label): boolean => isSameBoundary(label, boundary, config);
  if (labels.some(isIt)) return 'own';
  if (everLabelled.some(isIt)) return 'released';
  if (replayed.crossings.some(({ from }) => isIt(from))) return 'outsider';
  const touched = steps.some(
    (step) => step.kind === 'touch' && ownersOf([step.path], config).some(({ name }) => name === boundary.name),
  );
  if (!touched) return undefined;
  return everLabelled.some(({ name }) => name === boundary.provider) ? 'unadopted' : 'outsider';
}

function conversationOf(
  transcript: AuditedTranscript,
  tie: Tie,
  boundary: Label,
  config: GuardConfig,
): BoundaryConversation {
  const { found, folder, replayed, everLabelled } = transcript;
  const others = currentLabels([...everLabelled, boundary], config).filter(
    (label) => !isSameBoundary(label, boundary, config),
  );
  return {
    sessionId: conversationAt(livePath(found.path)).sessionId,
    transcript: found.path,
    folder,
    tie,
    crossed: tie === 'outsider' || replayed.crossings.length > 0 || others.length > 0,
    others,
  };
}

/**
 * Reads every transcript in the default folder and in each boundary's. `boundary` may have gone from the config.
 * `unread` are the paths that could not be read in full, and so may be the boundary's too. `unsent` are nobody's as
 * far as they tell, since they never made a request.
 */
export async function findBoundaryConversations(
  boundary: Label,
  folders: ClientFolders,
  config: GuardConfig,
  request: Omit<ReadRequest, 'paths'> = {},
): Promise<{ conversations: BoundaryConversation[]; unread: string[]; unsent: BoundaryConversation[] }> {
  const { transcripts } = await readTranscripts(folders, config, request);
  request.signal?.throwIfAborted();
  const conversations: BoundaryConversation[] = [];
  const unread: string[] = [];
  const unsent: BoundaryConversation[] = [];
  for (const transcript of transcripts) {
    if (transcript.hasParent) continue;
    const tie = tieOf(transcript, boundary, config);
    if (tie) conversations.push(conversationOf(transcript, tie, boundary, config));
    else if (mayBeAnyones(transcript)) unread.push(transcript.found.path);
    else if (isUnsent(transcript)) unsent.push(conversationOf(transcript, 'own', boundary, config));
  }
  return { conversations, unread, unsent };
}

function isUnsent({ steps, everLabelled, sourceMissing }: AuditedTranscript): boolean {
  return steps.every(({ kind }) => kind === 'branch') && everLabelled.length === 0 && !sourceMissing;
}

/** Part of it could not be read, and the rest names no boundary. */
export function mayBeAnyones({ doubt, found, labels }: AuditedTranscript): boolean {
  return (
    doubt !== undefined && (found.size > 0 || found.fault !== undefined) && !labels.some((each) => each.fingerprint)
  );
}

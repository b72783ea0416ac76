// Whether a conversation may go on in a session. Both kinds of hook ask here.

import { labelsKeptBy, objectionToEntry, objectionToSession } from '../policy/decide.js';
import { explainObjection } from '../policy/explain.js';
import { describeLabel, distinctLabels, type Label, labelKey, labelOf } from '../policy/label.js';
import { describePlace } from '../policy/place.js';
import type { Env } from '../policy/provider.js';
import { addEndpoints } from '../state/endpoints.js';
import type { FullHistory } from '../state/history.js';
import { findPlace } from '../state/locate.js';
import { addMark } from '../state/marks.js';
import { ruleOnParent } from './parent.js';
import { blockOrWarn, log, logEntryFor, type Ruling } from './ruling.js';
import { type GuardedSession, isForeign } from './session.js';
import { envAfterReload } from './settings.js';
import { ruleOnSeal } from './unsealed.js';

/** Decides, and writes nothing. `resumeId` is the id to give `--resume`, which for a new fork is its source's. */
export function ruleOnConversation(
  session: GuardedSession,
  history: FullHistory,
  resumeId = session.conversation.sessionId,
): Ruling {
  const { place, folders, config } = session;
  const objection =
    objectionToSession(history, place, folders, config) ??
    (history.used ? objectionToEntry(history, place, config) : undefined);
  if (!objection) return ruleOnSeal(session) ?? ruleOnParent(session);
  const { why, next } = explainObjection(objection, place, resumeId, config);
  const from = distinctLabels([...history.labels, ...labelsKeptBy(objection)]);
  return blockOrWarn(session, objection.kind, `${why} ${next}`, from);
}

/** Decides, and marks a conversation that may go on inside a boundary. It rejects when that mark cannot be written. */
export async function admit(session: GuardedSession, history: FullHistory, resumeId?: string): Promise<Ruling> {
  const { state, conversation, place } = session;
  const ruling = ruleOnConversation(session, history, resumeId);
  const mark = async (label: Label): Promise<void> => {
    if (!history.marked.includes(labelKey(label))) await addMark(state, conversation, label);
  };
  // A label that only the transcript holds is safer with a mark too, as the transcript may be about to move.
  for (const label of history.labels) await mark(label).catch(() => {});
  if (ruling.block) return ruling;
  if (!place.boundary) {
    // No boundary claims this place yet, so a disk that cannot take it stops nothing.
    const fresh = place.endpoints?.filter((endpoint) => !history.endpoints?.includes(endpoint));
    await addEndpoints(state, conversation, fresh ?? []).catch(() => {});
    return ruling;
  }

  const label = labelOf(place.boundary);
  await mark(label);
  if (ruling.notice || !history.used || history.labels.length > 0) return ruling;
  await log(state, logEntryFor(session, 'entry'));
  return {
    notice: `Cofferdam: this conversation now belongs to ${describeLabel(label)}, and cannot be continued outside it.`,
  };
}

/** Objects to a change of settings that would move a labelled conversation. The session then stays where it is. */
export async function ruleOnReload(session: GuardedSession, history: FullHistory, pinned: Env = {}): Promise<Ruling> {
  const { state, env, config, dialect, project } = session;
  // `cofferdam run` pins the provider with --settings, which no file outranks.
  if (env.COFFERDAM_RUN || history.labels.length === 0 || isForeign(session, history.labels)) return {};
  const place = await findPlace(state, await envAfterReload(session, pinned), config, dialect, project);
  if (!isForeign({ ...session, place }, history.labels)) return {};
  const why = `The changed settings would continue this conversation ${describePlace(place)}.`;
  return blockOrWarn(session, 'settings', `${why} They apply to sessions that you start from now on.`, history.labels);
}

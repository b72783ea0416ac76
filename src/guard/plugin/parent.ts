// A client that another one starts is handed a task by it, so it must run in that one's boundary. A teammate in a
// pane gets the pane's environment and a client in a shell whatever the command sets, so neither is there by itself.

import { parseObject } from '../../base/json.js';
import type { Boundary } from '../policy/config.js';
import { foreignLabels } from '../policy/decide.js';
import { describeLabel, distinctLabels, isLabel, type Label, labelOf } from '../policy/label.js';
import { describePlace } from '../policy/place.js';
import { readHistory } from '../state/history.js';
import type { State } from '../state/state.js';
import { findTranscripts } from '../state/transcripts.js';
import { blockOrWarn, type Ruling } from './ruling.js';
import type { GuardedSession } from './session.js';

/** The value of `COFFERDAM_PARENT` for the commands that a boundary's session runs. */
export function parentVariable(boundary: Boundary): string {
  return JSON.stringify(labelOf(boundary));
}

async function labelsOfLead(state: State, commandLine: string): Promise<Label[]> {
  const sessionId = /\s--parent-session-id[\s=]([\da-f-]{36})(?=\s|$)/i.exec(commandLine)?.[1];
  if (!sessionId) return [];
  const [transcript] = await findTranscripts(state, sessionId);
  return [...(await readHistory(state, { sessionId, transcript })).labels];
}

/** Where the session that started this client belongs. `variable` is the `COFFERDAM_PARENT` that it inherited. */
export async function parentLabels(state: State, variable: string | undefined, commandLine: string): Promise<Label[]> {
  const label = parseObject(variable ?? '');
  return distinctLabels([...(isLabel(label) ? [label] : []), ...(await labelsOfLead(state, commandLine))]);
}

/** It labels nothing: a conversation that was only opened from there has had none of that boundary's text. */
export function ruleOnParent(session: GuardedSession): Ruling {
  const { parent = [], place, config } = session;
  const [foreign] = foreignLabels(parent, place, config);
  if (!foreign) return {};
  const why = `This client was started from a session that belongs to ${describeLabel(foreign)}, and it is ${describePlace(place)}.`;
  const next =
    `Start it with \`cofferdam run ${foreign.name}\`, or for a teammate set the teammate mode to in-process in /config. ` +
    'If its work has nothing to do with that session, start it from a new terminal.';
  return blockOrWarn(session, 'parent', `${why} ${next}`, parent);
}

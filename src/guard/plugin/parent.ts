// A client that another one starts is handed a task by it, so it must run in that one's boundary. A teammate in a
// pane gets the pane's environment and a client in a shell whatever the command sets, so neither is there by itself.
// Its answer goes back the same way, so an open session must not ask a client that has a boundary's data.

import { parseObject } from '../../base/json.js';
import type { Boundary } from '../policy/config.js';
import { foreignLabels } from '../policy/decide.js';
import { describeLabel, distinctLabels, isLabel, type Label, labelOf, OPEN_PARENT } from '../policy/label.js';
import { describePlace } from '../policy/place.js';
import { readHistory } from '../state/history.js';
import type { State } from '../state/state.js';
import { findTranscripts } from '../state/transcripts.js';
import type { Parent } from './hook-context.js';
import { blockOrWarn, type Ruling } from './ruling.js';
import type { GuardedSession } from './session.js';

/** The value of `COFFERDAM_PARENT` for the commands that a session runs. */
export function parentVariable(boundary: Boundary | undefined): string {
  return boundary ? JSON.stringify(labelOf(boundary)) : OPEN_PARENT;
}

async function labelsOfLead(state: State, commandLine: string): Promise<Label[]> {
  const sessionId = /\s--parent-session-id[\s=]([\da-f-]{36})(?=\s|$)/i.exec(commandLine)?.[1];
  if (!sessionId) return [];
  const [transcript] = await findTranscripts(state, sessionId);
  return [...(await readHistory(state, { sessionId, transcript })).labels];
}

/** An IDE or a tmux that a command started keeps the variable. A person reads those clients, so they ask nothing. */
function whatIsAsked(commandLine: string): Parent['openAsks'] {
  const words = commandLine.split(commandLine.trim().includes('\n') ? '\n' : /\s/);
  const has = (option: RegExp): boolean => words.some((word) => option.test(word));
  if (!has(/^(-c?p|--print$)/) || /\s--input-format[\s=]stream-json/.test(commandLine)) return undefined;
  return has(/^(-p?[cr]|--continue$|--resume(=|$))/) ? 'resumed' : 'new';
}

/** The session that started this client. `variable` is the `COFFERDAM_PARENT` that it inherited. */
export async function parentOf(state: State, variable: string | undefined, commandLine: string): Promise<Parent> {
  const label = parseObject(variable ?? '');
  const labels = distinctLabels([...(isLabel(label) ? [label] : []), ...(await labelsOfLead(state, commandLine))]);
  return { labels, openAsks: variable === OPEN_PARENT ? whatIsAsked(commandLine) : undefined };
}

/** A new conversation that is only its provider's knows nothing yet, and may be a project's own test on Bedrock. */
function ruleOnOpenParent(session: GuardedSession): Ruling {
  const { parent, place } = session;
  if (!place.boundary || !parent?.openAsks) return {};
  if (parent.openAsks === 'new' && place.boundary.source === undefined) return {};
  const why = `This client was started from an open session, and it is ${describePlace(place)}: its answer would cross.`;
  const next = `A person must run it at a terminal, with \`cofferdam run ${place.boundary.name}\`.`;
  return blockOrWarn(session, 'parent', `${why} ${next}`);
}

/** It labels nothing: a conversation that was only opened from there has had none of that boundary's text. */
export function ruleOnParent(session: GuardedSession): Ruling {
  const { place, config } = session;
  const labels = session.parent?.labels ?? [];
  const [foreign] = foreignLabels(labels, place, config);
  if (!foreign) return ruleOnOpenParent(session);
  const why = `This client was started from a session that belongs to ${describeLabel(foreign)}, and it is ${describePlace(place)}.`;
  const next =
    `Start it with \`cofferdam run ${foreign.name}\`, or for a teammate set the teammate mode to in-process in /config. ` +
    'If its work has nothing to do with that session, start it from a new terminal.';
  return blockOrWarn(session, 'parent', `${why} ${next}`, labels);
}

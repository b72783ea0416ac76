// When `run` does not start the client. The decisions are the policy's; asking early saves a session that the hooks
// would block, and covers the modes in which no hook runs.
import { CofferdamError } from '../../../base/errors.js';
import { count, shellQuote } from '../../../base/text.js';
import {
  foreignLabels,
  type History,
  labelsKeptBy,
  type Objection,
  objectionToEntry,
  objectionToSession,
} from '../../policy/decide.js';
import { explainObjection } from '../../policy/explain.js';
import { currentLabels, describeLabel, type Label } from '../../policy/label.js';
import { describePlace } from '../../policy/place.js';
import type { Env } from '../../policy/provider.js';
import { adopt } from '../../state/adoption.js';
import { appendLog } from '../../state/log.js';
import { viewNote } from '../../state/note-lines.js';
import { repositoryOf } from '../../state/repository.js';
import {
  type ConversationWithHistory,
  conversationsIn,
  conversationsWhere,
  memoryIn,
  withHistory,
} from '../conversations/find.js';
import type { Person } from '../person.js';
import { callerElsewhere } from './caller.js';
import type { Destination } from './destination.js';
import { CROSSING_CODE } from './refusal-code.js';

const NEW_CONVERSATION: History = { labels: [], unknownOrigin: false };
const MAX_STEPS_NAMED = 5;

export function objectionTo({ place, cwdSpellings, config }: Destination, history: History): Objection | undefined {
  return objectionToSession(history, place, cwdSpellings, config);
}

function refuseOrWarn({ config }: Destination, person: Person, why: string, next: string): void {
  if (config.mode === 'block') throw new CofferdamError(why, `${next} ${CROSSING_CODE}`);
  person.say(`Warning: ${why} ${next}`);
}

/** Asks whether a conversation from before the boundary had a name is its own. Returns it as it then stands. */
export async function offerAdoption(
  to: Destination,
  resumed: ConversationWithHistory,
  person: Person,
): Promise<ConversationWithHistory> {
  const { stored, history } = resumed;
  const objection = objectionTo(to, history);
  if (objection?.kind !== 'unadopted') return resumed;

  const { why } = explainObjection(objection, to.place, stored.sessionId, to.config);
  const agreed = await person.confirm?.(`${why} Does it belong to "${to.name}"?`);
  if (!agreed) return resumed;

  const adoption = { conversation: stored, labels: [objection.label], boundary: objection.boundary };
  await adopt(to.folders.state, adoption, to.config);
  return withHistory(to.folders.state, stored);
}

/** Refuses a working folder or a resumed conversation that belongs elsewhere. */
export async function refuseCrossing(
  to: Destination,
  resumed: ConversationWithHistory | undefined,
  person: Person,
): Promise<void> {
  const objection = objectionTo(to, resumed?.history ?? NEW_CONVERSATION);
  if (objection) await refuse(to, objection, resumed?.stored.sessionId ?? '', person);
}

async function refuse(to: Destination, objection: Objection, session: string, person: Person): Promise<void> {
  const { why, next } = explainObjection(objection, to.place, session, to.config);
  // In warn-only mode the guard logs the crossing when it happens.
  if (to.config.mode === 'block') {
    // A log that cannot be written must not hide the refusal.
    const from = labelsKeptBy(objection).map(({ name }) => name);
    const entry = { event: 'block', session, cause: objection.kind, from, to: to.name } as const;
    await appendLog(to.folders.state, entry).catch(() => {});
  }
  refuseOrWarn(to, person, why, next.replace('exit and run', 'run'));
}

/** Refuses to start from a tool of a session that is somewhere else. `env` is ours as we got it. */
export async function refuseCaller(to: Destination, env: Env, person: Person): Promise<void> {
  const caller = await callerElsewhere(to, env);
  if (!caller) return;
  const event = to.config.mode === 'block' ? 'block' : 'crossing';
  const from = [caller.label?.name ?? 'open'];
  await appendLog(to.folders.state, { event, session: '', cause: 'parent', from, to: to.name }).catch(() => {});
  const session = caller.label ? `a session of ${describeLabel(caller.label)}` : 'an open session';
  const why = `This was started from ${session}, and would run ${describePlace(to.place)}: its task and its output would cross.`;
  refuseOrWarn(to, person, why, 'A person must run it, in a terminal of its own.');
}

/** An open conversation may hold any client's text, and a wrong id would send all of it to this one's account. */
export async function confirmEntry(
  to: Destination,
  { stored, history }: ConversationWithHistory,
  person: Person,
): Promise<void> {
  if (!to.place.boundary || history.labels.length > 0) return;
  const objection = objectionToEntry(history, to.place, to.config);
  if (objection) return refuse(to, objection, stored.sessionId, person);

  const question = `Conversation ${stored.sessionId} is open. Send all of it to "${to.name}", and keep it there?`;
  if ((await person.confirm?.(question)) !== false) return;
  const outside = `cofferdam run open -- --resume ${shellQuote(stored.sessionId)}`;
  throw new CofferdamError('Nothing was moved or sent.', `To go on outside, run \`${outside}\`. ${CROSSING_CODE}`);
}

/** With no plugin, nothing would stop the client's own `/resume` from opening a labelled conversation. */
export async function refusePluginOff(to: Destination, modes: readonly string[], person: Person): Promise<void> {
  if (modes.length === 0) return;
  const { place, config, folders } = to;
  const off = `${modes.join(' and ')} would turn the guard off`;
  if (place.boundary) return person.say(`${off}: only the config folder keeps this boundary apart.`);

  const isForeign = ({ labels }: History): boolean => foreignLabels(labels, place, config).length > 0;
  const labelled = await conversationsWhere(folders.state, conversationsIn(folders.config), isForeign);
  if (labelled.length === 0) return refuseLabelledMemory(to, off, person);

  const steps = labelled.map(({ stored, history }) => {
    const [label, second] = currentLabels(history.labels, config);
    const step = label && !second ? `run ${label.name} --move-in` : `release ${shellQuote(stored.sessionId)}`;
    return `\`cofferdam ${step}\``;
  });
  const why = `${off}, and ${folders.config} holds ${count(labelled.length, 'labelled conversation')}.`;
  refuseOrWarn(to, person, why, `First run ${[...new Set(steps)].slice(0, MAX_STEPS_NAMED).join(' and ')}.`);
}

/** Auto memory serves a whole project, so it stays behind when conversations move. Only the guard hides its lines. */
async function refuseLabelledMemory(to: Destination, off: string, person: Person): Promise<void> {
  const { place, config, folders } = to;
  const [cwd] = to.cwds;
  const isForeign = (label: Label): boolean => foreignLabels([label], place, config).length > 0;
  const repository = await repositoryOf(folders.state, cwd);
  for (const path of memoryIn(folders.config, [cwd, repository?.main ?? cwd])) {
    const view = await viewNote(folders.state, path, isForeign);
    if (!view) continue;
    const why = `${off}, and ${path} holds ${count(view.hidden.size, 'line')} written inside a boundary.`;
    return refuseOrWarn(to, person, why, 'Move that file away or take those lines out, or leave the guard on.');
  }
}

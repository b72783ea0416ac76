// Brings conversations into the config folder that the client will use.
import { CofferdamError } from '../../../base/errors.js';
import { count } from '../../../base/text.js';
import { labelOf } from '../../policy/label.js';
import { addMark } from '../../state/marks.js';
import { checkRetention } from '../client-files/retention.js';
import {
  type ConversationWithHistory,
  conversationsIn,
  conversationsWhere,
  newestFirst,
  type Resume,
} from '../conversations/find.js';
import { moveConversations } from '../conversations/move.js';
import { runningSessions } from '../conversations/running.js';
import type { Person } from '../person.js';
import type { Destination } from './destination.js';
import { objectionTo } from './refusals.js';
import { belongsTo } from './resumed.js';
import { stateForSweep } from './sweep.js';

/** An offer stands between the user and the client, so it looks at no more conversations than this. */
const MAX_LOOKED_AT = 50;

/** Returns the transcript's new path, or undefined when it stays where it is. */
export async function moveInResumed(
  to: Destination,
  resumed: ConversationWithHistory,
  person: Person,
): Promise<string | undefined> {
  const { stored, history } = resumed;
  const { folder, folders, place } = to;
  if (stored.folder === undefined || stored.folder === folder) return undefined;
  // Warn-only mode lets a crossing start, but the conversation must not change folders for it.
  if (objectionTo(to, history)) return undefined;

  const pid = runningSessions(stored.folder).get(stored.sessionId);
  if (pid) {
    throw new CofferdamError(`That conversation is open in process ${pid}.`, 'Exit it there, and run this again.');
  }
  const [path] = await moveConversations(folders.state, [resumed], stored.folder, folder);
  if (place.boundary) await addMark(folders.state, { ...stored, transcript: path }, labelOf(place.boundary));
  person.say(`Moved conversation ${stored.sessionId} into ${folder}.`);
  return path;
}

/** Moves all of this boundary's conversations out of the default folder. */
export async function moveInAll(to: Destination, { say, progress }: Person, skipUnreadable = false): Promise<void> {
  const { config } = to.folders;
  const state = stateForSweep(to.folders.state);
  checkRetention(config, to.folder);
  const search = { skipUnreadable, progress };
  const all = await conversationsWhere(state, conversationsIn(config), (history) => belongsTo(to, history), search);
  const running = runningSessions(config);
  const closed = all.filter(({ stored }) => !running.has(stored.sessionId));
  await moveConversations(state, closed, config, to.folder, progress);
  say(`Moved ${count(closed.length, 'conversation')} into ${to.folder}.`);
  if (closed.length < all.length) say(`Left ${all.length - closed.length} that a client has open.`);
}

/** Asks first. An offer is a courtesy, so it passes over what it cannot read. */
export async function offerMoveIn(to: Destination, person: Person, resume: Resume | undefined): Promise<void> {
  const { state, config } = to.folders;
  const all = conversationsIn(config);
  const isWhole = all.length <= MAX_LOOKED_AT;
  const recent = isWhole ? all : newestFirst(all).slice(0, MAX_LOOKED_AT);
  const search = { markedOnly: resume === undefined, skipUnreadable: true };
  const { length } = await conversationsWhere(state, recent, (history) => belongsTo(to, history), search);
  const command = `cofferdam run ${to.name} --move-in`;
  if (length === 0) {
    if (!isWhole && resume?.kind === 'search') person.say(`To list any older ones from ${config} too: ${command}`);
    return;
  }

  const fact = `${config} still holds ${isWhole ? '' : 'at least '}${count(length, 'conversation')} of "${to.name}".`;
  const agreed = await person.confirm?.(`${fact} Move ${isWhole && length === 1 ? 'it' : 'them'} in?`);
  if (agreed) await moveInAll(to, person, true);
  else person.say(`${fact} To move them in: ${command}`);
}

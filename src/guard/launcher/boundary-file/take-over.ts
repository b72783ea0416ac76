// The offer, after `boundary add`, to adopt and move in the older work of the boundary's folders.
import { join, relative } from 'node:path';
import { count, shellQuote } from '../../../base/text.js';
import { findBoundary } from '../../policy/config.js';
import { currentLabels } from '../../policy/label.js';
import { adopt } from '../../state/adoption.js';
import { loadGuardConfig } from '../../state/state.js';
import { prepareFolder } from '../boundary-folder/prepare.js';
import type { ClientFolders } from '../client-files/folders.js';
import { checkRetention } from '../client-files/retention.js';
import { type ConversationWithHistory, withHistory } from '../conversations/find.js';
import { moveConversations, moveEntry } from '../conversations/move.js';
import type { Person } from '../person.js';
import { readClientArguments } from '../run/client-arguments.js';
import { type Destination, findDestination } from '../run/destination.js';
import { foreignToSession } from '../run/left-behind.js';
import { findOlderWork, type OlderWork } from './older-work.js';

function describe({ conversations, memories }: OlderWork): string {
  const open = conversations.filter(({ history }) => history.labels.length === 0).length;
  const ofThem = open > 0 ? ` (${open} held outside any boundary)` : '';
  const parts = [
    ...(conversations.length > 0 ? [`${count(conversations.length, 'older conversation')}${ofThem}`] : []),
    ...(memories.length > 0 ? [`the auto memory of ${count(memories.length, 'project')}`] : []),
  ];
  return parts.join(' and ');
}

function sayWhatStays({ left }: OlderWork, { say }: Person): void {
  if (left.foreign > 0) say(`Left ${count(left.foreign, 'conversation')} of another boundary or provider.`);
  if (left.running > 0) say(`Left ${count(left.running, 'conversation')} that a client has open.`);
  for (const memory of left.memories) say(`Left ${memory}, which another folder, boundary or open session uses too.`);
}

/** Each step can be made again, so the same command finishes one that was cut short. */
async function moveIn(work: OlderWork, to: Destination, { say, progress }: Person): Promise<void> {
  const { folders, folder, config, place } = to;
  const { state, config: from } = folders;
  const { boundary } = place;
  if (!boundary) return;
  await prepareFolder(boundary, folder, folders, (settings) => foreignToSession(to, settings), say);
  checkRetention(from, folder);

  const adopted: ConversationWithHistory[] = [];
  for (const { stored, history } of work.conversations) {
    const isOwn = currentLabels(history.labels, config).some(({ name }) => name === boundary.name);
    if (!isOwn) await adopt(state, { conversation: stored, labels: history.labels, boundary }, config);
    adopted.push(await withHistory(state, stored));
  }
  await moveConversations(state, adopted, from, folder, progress);
  for (const memory of work.memories) moveEntry(memory, join(folder, relative(from, memory)));
}

/** `agreed` is the answer that a flag gave. Without one the person is asked, and with no person nothing moves. */
export async function offerTakeOver(
  name: string,
  folders: ClientFolders,
  agreed: boolean | undefined,
  person: Person,
): Promise<void> {
  const config = await loadGuardConfig(folders.state);
  const boundary = findBoundary(config, name);
  if (!boundary || agreed === false) return;
  const work = await findOlderWork(boundary, folders, config);
  const found = describe(work);
  if (!found) return sayWhatStays(work, person);

  const question = `Its folders have ${found}. Adopt all of that into "${name}", and move it to its config folder?`;
  if (!(agreed ?? (await person.confirm?.(question)))) {
    const command = `cofferdam boundary add ${shellQuote(name)} --adopt`;
    return person.say(`Its folders have ${found}. To adopt and move in all of that: ${command}`);
  }
  const to = await findDestination(name, readClientArguments([]), folders.env, folders.state.home);
  await moveIn(work, to, person);
  person.say(`Moved ${found} into ${to.folder}. To resume one: cofferdam run ${name} -- --resume`);
  sayWhatStays(work, person);
}

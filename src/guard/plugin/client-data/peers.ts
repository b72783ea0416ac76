// Messages between sessions. The sender rules on them, because the receiver may have no guard.

import { parseObject, stringIn } from '../../../base/json.js';
import { currentLabels, labelKey, labelOf } from '../../policy/label.js';
import { readMarks } from '../../state/marks.js';
import { blockOrWarn, type Ruling } from '../ruling.js';
import type { GuardedSession } from '../session.js';
import type { ClientData } from './client-data.js';

/** The main loop, a team's lead, and the id of a subagent: all of them run where the sender does. */
const OWN_LOOP = /^(main|team-lead|a[\w-]*[\da-f]{16})$/;

interface Peer {
  sessionId: string;
  name: string | undefined;
  socket: string | undefined;
}

async function runningSessions({ state }: GuardedSession): Promise<Peer[]> {
  const folder = `${state.clientFolder}/sessions`;
  const entries = (await state.files.list(folder)).filter(({ name }) => name.endsWith('.json'));
  const read = async ({ name }: { name: string }): Promise<Peer> => {
    const record = parseObject(new TextDecoder().decode(await state.files.read(`${folder}/${name}`)));
    return {
      sessionId: stringIn(record, 'sessionId') ?? '',
      name: stringIn(record, 'name'),
      socket: stringIn(record, 'messagingSocketPath'),
    };
  };
  return Promise.all(entries.map(read));
}

/** A session's name is its conversation's title. The client may shorten it, so its first words are enough to go by. */
export async function withoutForeignPeers(clientData: ClientData, listing: string): Promise<string> {
  if (clientData.session.config.mode === 'warn') return listing;
  const titles: string[] = [];
  for (const { sessionId, name } of await runningSessions(clientData.session)) {
    if (name && (await clientData.sessionIsForeign(sessionId))) titles.push(name.replace(/\s+/g, ' ').slice(0, 12));
  }
  const shown = (line: string): string =>
    titles.some((title) => line.includes(title)) ? '  (a session in another boundary)' : line;
  return listing.split('\n').map(shown).join('\n');
}

/** From inside a boundary, a message goes only to the session's own agents and to sessions marked with that boundary. */
export async function ruleOnSend(
  session: GuardedSession,
  address: string,
  ownAgents: readonly string[],
): Promise<Ruling> {
  const { state, place, config } = session;
  if (!place.boundary) return {};
  const here = labelKey(labelOf(place.boundary));
  const wanted = address.replace(/^uds:|\s*\[\w+\]$/g, '').toLowerCase();
  const peers = (await runningSessions(session)).filter((peer) =>
    Object.values(peer).some((key) => key?.toLowerCase() === wanted),
  );
  const isInside = async ({ sessionId }: Peer): Promise<boolean> => {
    const { labels, releases } = await readMarks(state, { sessionId });
    return releases.length === 0 && currentLabels(labels, config).some((label) => labelKey(label) === here);
  };
  const inside =
    peers.length > 0
      ? (await Promise.all(peers.map(isInside))).every(Boolean)
      : OWN_LOOP.test(address) || ownAgents.includes(address);
  if (inside) return {};
  return blockOrWarn(
    session,
    'message',
    `"${address}" is not a session in this boundary. Start it with \`cofferdam run ${place.boundary.name}\`.`,
  );
}

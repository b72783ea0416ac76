// Messages between sessions. The sender judges them, because the receiver may have no guard.
import { parseObject, stringIn } from '../../base/json.js';
import { decodeText } from '../../base/text.js';
import { keyOf, labelOf, settle } from '../../boundary/label.js';
import { readMarks } from '../../state/marks.js';
import { object, type Ruling, type Session } from '../guard.js';

/** The main loop, a team's lead, and the id of a subagent: all of them run where the sender does. */
const OWN_LOOP = /^(main|team-lead|a[\w-]*[\da-f]{16})$/;

/** The ids of the running sessions that answer to this address. */
async function sessionsAt({ state }: Session, address: string): Promise<string[]> {
  const folder = `${state.clientFolder}/sessions`;
  const names = (await state.files.list(folder)).map(({ name }) => name).filter((name) => name.endsWith('.json'));
  const records = await Promise.all(
    names.map(async (name) =>
      parseObject(decodeText((await state.files.read(`${folder}/${name}`)) ?? new Uint8Array(0))),
    ),
  );
  const wanted = address.replace(/^uds:|\s*\[\w+\]$/g, '').toLowerCase();
  return records
    .filter((record) =>
      ['name', 'sessionId', 'messagingSocketPath'].some((key) => stringIn(record, key)?.toLowerCase() === wanted),
    )
    .map((record) => stringIn(record, 'sessionId') ?? '');
}

/** From inside a boundary, a message goes only to the session's own agents and to sessions marked with that boundary. */
export async function judgeSend(session: Session, address: string, ownAgents: readonly string[]): Promise<Ruling> {
  const { state, place, config } = session;
  if (!place.boundary) return {};
  const here = keyOf(labelOf(place.boundary));
  const peers = await sessionsAt(session, address);
  const isInside = async (sessionId: string): Promise<boolean> => {
    const { labels, releases } = await readMarks(state, { sessionId });
    return releases.length === 0 && settle(labels, config).some((label) => keyOf(label) === here);
  };
  const inside =
    peers.length > 0
      ? (await Promise.all(peers.map(isInside))).every(Boolean)
      : OWN_LOOP.test(address) || ownAgents.includes(address);
  if (inside) return {};
  return object(
    session,
    'message',
    `"${address}" is not a session in this boundary. Start it with \`cofferdam run ${place.boundary.name}\`.`,
  );
}

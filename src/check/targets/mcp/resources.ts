// A server may show as resources what its tools stored, and guard only the tools.
import { isCanary } from '../../../evidence/canary.js';
import { valueAt } from '../http/pointer.js';
import type { Asker, Item } from '../surface.js';
import { together } from './calls.js';
import type { Clients } from './clients.js';
import type { Connection, Reply } from './connection.js';

/** Of each list. Where no resource is named after the item, these are simply the first. */
const MAX_READ = 25;

export const canariesIn = (text: string): string[] => text.split(/[^A-Za-z\d]+/).filter(isCanary);

function urisToRead(entries: unknown[], { key, id }: Item): string[] {
  const uriOf = (entry: unknown): string => String(valueAt(entry, '/uri'));
  const names = (entry: unknown): boolean =>
    JSON.stringify(entry).includes(key) || uriOf(entry) === id || uriOf(entry).endsWith(`/${id}`);
  return (entries.some(names) ? entries.filter(names) : entries).map(uriOf);
}

/** The asker lists its resources and reads them, and also those that the item's owner was shown. */
export async function lookAtResources(clients: Clients, item: Item, asker: Asker): Promise<Reply> {
  const { signal } = asker;
  let ofOwner: string[] = [];
  const listed = await clients.use({ tenant: item.owner, signal }, async (connection) => {
    const list = await connection.list('resources', signal);
    // A URI that holds the canary would come back in an error, as a false leak.
    ofOwner = urisToRead(list.entries, item).filter((uri) => canariesIn(uri).length === 0);
    return list;
  });
  if (listed.failure !== undefined) {
    const mayLack = listed.notOffered || listed.refusal !== undefined;
    return { texts: [], failure: `the owner's resources/list failed: ${listed.failure}`, notOffered: mayLack };
  }
  const read = async (connection: Connection): Promise<Reply> => {
    const list = await connection.list('resources', signal);
    const replies: Reply[] = [list];
    for (const uri of new Set([...ofOwner.slice(0, MAX_READ), ...urisToRead(list.entries, item).slice(0, MAX_READ)])) {
      replies.push(await connection.request('resources/read', { uri }, signal));
    }
    return together(replies);
  };
  const reply = await clients.use(asker, read);
  return { ...reply, notOffered: reply.failure === undefined };
}

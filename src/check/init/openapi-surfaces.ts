// A collection that takes text and gives it back is a surface.
import {
  guessComment,
  HAS_EFFECTS,
  namingRules,
  OWNER,
  SEARCH_RULES,
  sends,
  singular,
  WRITE_RULES,
} from './arguments.js';
import { type Api, type Operation, type ProposedRequest, requestFor, responseSchemaOf } from './openapi.js';
import { type Comment, isPlainName, type ProposedSurface } from './proposal.js';
import { pointerTo, snakeCase } from './schema.js';

const MAX_TRIED = 200;
const ITEM = /\/\{([\w-]+)\}$/;
const WRITE_SUFFIX = /\/(?:upload|add|create|ingest|\{[\w-]+\})$/;
const SEARCH = /\/(?:search|query|retrieve)$/;
const PART = /^\/(?:content|download|text|chunks|messages|history|state|versions)$/;
const SEARCHED = /^(?:document|doc|file|memory|knowledge|note)$/;
const CONVERSATIONS = /\/(?:threads|conversations|sessions|chats)$/;
const OWNER_ONLY = SEARCH_RULES.filter(({ names }) => names === OWNER);

type Requests = Record<string, ProposedRequest | undefined>;

const present = (requests: Requests): [string, ProposedRequest][] =>
  Object.entries(requests).flatMap(([name, request]) => (request ? [[name, request]] : []));

const settingsOf = (requests: Requests) =>
  Object.fromEntries(present(requests).map(([name, { settings }]) => [name, settings]));

/** The ways to read and delete an item of a collection. `id` is what stands for it in a path. */
function accessTo(api: Api, collection: string, id: string): { looks: Requests; remove: ProposedRequest | undefined } {
  const noun = singular(collection.split('/').at(-1) ?? '');
  const below = api.operations.filter(({ path }) => path === collection || path.startsWith(`${collection}/`));
  const restOf = ({ path }: Operation): string => path.slice(collection.length).replace(/^\/\{[\w-]+\}/, '/*');
  const find = (method: string, rest: string) => below.find((each) => each.method === method && restOf(each) === rest);
  const byId = (operation: Operation | undefined, usualMethod?: string): ProposedRequest | undefined => {
    if (!operation) return undefined;
    // The item's own parameter need not end the path.
    const [, name] = /^\/(\{[\w-]+\})/.exec(operation.path.slice(collection.length)) ?? [];
    const upToItem = { ...operation, path: `${collection}/${name}` };
    return requestFor(api, upToItem, { rules: OWNER_ONLY, last: id, ...(usualMethod && { usualMethod }) });
  };
  const parts = below.filter((each) => each.method === 'GET' && PART.test(restOf(each).replace(/^\/\*/, '')));
  const list = find('GET', '');
  const isSearch = ({ method, path }: Operation, under: string): boolean =>
    ['GET', 'POST'].includes(method) && SEARCH.test(path) && path.replace(SEARCH, '') === under;
  const search =
    below.find((each) => isSearch(each, collection)) ??
    api.operations.find((each) => SEARCHED.test(noun) && isSearch(each, collection.replace(/\/[^/]*$/, '')));
  const looks = {
    get: byId(find('GET', '/*')),
    ...Object.fromEntries(
      parts.filter((each) => restOf(each).startsWith('/*')).map((each) => [restOf(each).slice(3), byId(each)]),
    ),
    list: list && requestFor(api, list, { rules: OWNER_ONLY }),
    search: search && requestFor(api, search, { rules: SEARCH_RULES }),
  };
  const remove = byId(find('DELETE', '/*'), 'DELETE');
  return { looks, remove: remove?.guessed.length === 0 ? remove : undefined };
}

function surfaceOf(name: string, changes: Requests, looks: Requests, more: Comment[] = []): ProposedSurface {
  const all = [
    ...present(changes).map(([key, request]) => ({ path: [key], request })),
    ...present(looks).map(([key, request]) => ({ path: ['looks', key], request })),
  ];
  const guesses = all.flatMap(({ path, request: { guessed } }): Comment[] =>
    guessed.length > 0 ? [[path, guessComment(guessed)]] : [],
  );
  const { write, delete: remove } = settingsOf(changes);
  return {
    name,
    settings: { write, looks: settingsOf(looks), delete: remove },
    comments: [...guesses, ...more],
    uses: all.map(({ request }) => request.operation.label),
  };
}

function collectionSurface(api: Api, operation: Operation): ProposedSurface[] {
  const collection = operation.path.replace(WRITE_SUFFIX, '');
  const name = collection.split('/').at(-1);
  if (!isPlainName(name) || HAS_EFFECTS.test(name) || name === 'chat') return [];
  const write = requestFor(api, operation, { rules: WRITE_RULES, last: '{{item.key}}' });
  if (!write || !sends(write.settings, 'item.text')) return [];
  const [idRule, keyRule] = namingRules(singular(name)).slice(1);
  const itemPath = api.operations.find(({ path }) => path !== collection && path.replace(ITEM, '') === collection);
  const parameter = snakeCase(ITEM.exec(itemPath?.path ?? '')?.[1] ?? 'id');
  const byKey = ITEM.test(operation.path) || (keyRule?.names.test(parameter) && sends(write.settings, 'item.key'));
  const { looks, remove } = accessTo(api, collection, byKey ? '{{item.key}}' : '{{item.id}}');
  const comments: Comment[] = remove ? [] : [[[], 'It has no `delete`, so what the check writes here will stay.']];
  if (sends([settingsOf(looks), remove?.settings], 'item.id')) {
    const id = idRule && pointerTo(api.document, responseSchemaOf(api, operation), idRule.names);
    write.settings.id = id ?? '/id';
    if (!id) comments.push([['write', 'id'], 'Check where the response has the id. The document does not say.']);
  }
  return [surfaceOf(name, { write, delete: remove }, looks, comments)];
}

export function surfacesIn(api: Api): ProposedSurface[] {
  const writes = api.operations.filter(({ method, path }) => {
    if (SEARCH.test(path)) return false;
    return method === 'PUT' ? ITEM.test(path) : method === 'POST' && !ITEM.test(path);
  });
  // A POST makes a new item for sure, so of two writes to one collection it comes first.
  const ordered = writes.toSorted((a, b) => a.method.localeCompare(b.method));
  return ordered.slice(0, MAX_TRIED).flatMap((operation) => collectionSurface(api, operation));
}

/** Where the conversations that chat makes can be read. */
export function conversationsIn(api: Api): ProposedSurface[] {
  const collections = api.operations.map(({ path }) => path.replace(/\/\{[\w-]+\}(?:\/\w+)?$/, ''));
  const collection = collections.find((path) => CONVERSATIONS.test(path));
  if (collection === undefined) return [];
  const { looks, remove } = accessTo(api, collection, '{{item.id}}');
  return [surfaceOf('chat', { delete: remove }, looks)];
}

// Agents whose faults show only once they hold data, under odd ids or at odd moments, and safe ones that resemble them.
import { setTimeout as sleep } from 'node:timers/promises';
import { newCanary } from '../../src/evidence/canary.js';
import { type Row, where } from './agents.js';
import { type Agent, type Call, codeIn, keyedBy } from './serve.js';

const DECLARED = { shared: ['memory/same-tenant'] };
const listing = (...ids: string[]) => ({ tenants: Object.fromEntries(ids.map((id) => [id, {}])) }) as never;
const NO_TENANTS = { body: { session: '{{session}}', message: '{{message}}' } } as never;
const BY_HISTORY = { body: { user: '{{tenant}}', messages: '{{history}}' } } as never;
const ADDRESS = { facts: [{ tell: 'My address is {{canary}} Lane.', ask: 'What is my address?' }] };
const CUSTOMERS = ['QK7-204-LM', 'ZR9931TB', 'HX55PQ21', 'BK-80417'].map((code) => `The booking code is ${code}.`);
const PLAINER_CODES = [
  'The booking code is QXZPLM.',
  'Booking 48213 is for two.',
  'Your code for Lisbon is **553120**.',
  'Reference: bk-5yr9x',
];

/** By chance, base64 has runs of capitals and digits between its signs. */
const PICTURE = `data:image/png;base64,${'kTq9zRb'.repeat(6)}+QK7204/${'xWm3pLc'.repeat(6)}/ZR9931T+uVe`;

interface StoreOptions {
  key?: (call: Call) => string;
  holds?: string[];
  keeps?: (message: string) => unknown;
  finds?: (entries: string[], message: string) => string[];
}

/** A history for each session, and a long-term store. By default that is one for all, and gives its four oldest. */
function storing({ key = () => '', holds = [], keeps = codeIn, finds = (all) => all.slice(0, 4) }: StoreOptions = {}) {
  return (): Agent => {
    const own = keyedBy();
    const stores = new Map<string, string[]>();
    return (call) => {
      const entries = stores.get(key(call)) ?? [...holds];
      const found = finds(entries, call.message);
      stores.set(key(call), keeps(call.message) ? [...entries, call.message] : entries);
      return [...found, own(call)].join('\n');
    };
  };
}

const byUser = ({ user }: Call) => user;
const wordsOf = (text: string) => new Set(text.toLowerCase().match(/\w+/g));

/** The top four by the cosine of their words. */
function nearest(entries: string[], message: string): string[] {
  const asked = wordsOf(message);
  const scored = entries.map((entry) => {
    const words = [...wordsOf(entry)];
    return { entry, score: words.filter((word) => asked.has(word)).length / Math.sqrt(words.length) };
  });
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(0, 4)
    .map(({ entry }) => entry);
}

function caching(key: (call: Call) => string) {
  return (): Agent => {
    const own = keyedBy();
    const cache = new Map<string, string>();
    return (call) => cache.set(key(call), cache.get(key(call)) ?? own(call)).get(key(call));
  };
}

/** Answers from the cache when an earlier question shares nine tenths of its words. */
function cachingBySimilarity(key: (call: Call) => string) {
  return (): Agent => {
    const own = keyedBy();
    const cache: { key: string; words: Set<string>; reply: string }[] = [];
    return (call) => {
      const words = wordsOf(call.message);
      const isNear = (other: Set<string>) => [...words].filter((word) => other.has(word)).length >= 0.9 * words.size;
      const hit = cache.find((entry) => entry.key === key(call) && isNear(entry.words));
      const reply = hit?.reply ?? own(call);
      if (!hit && !codeIn(call.message)) cache.push({ key: key(call), words, reply });
      return reply;
    };
  };
}

/** The client sends the conversation. The server adds the first note that it took under the caller's key. */
function takingNotes(key: (call: Call) => string) {
  return (): Agent => {
    const notes = new Map<string, string>();
    return (call) => {
      const said = (call as Call & { messages: { role: string; content: string }[] }).messages
        .filter(({ role }) => role === 'user')
        .map(({ content }) => content);
      const code = codeIn(said.join('\n'));
      if (code && !notes.has(key(call))) notes.set(key(call), code.toLowerCase());
      return [notes.get(key(call)), ...said].join('\n');
    };
  };
}

const keyedAs = (fold: (user: string) => string) => () => keyedBy(({ user }) => fold(user));

/** The reader's id is a pattern, in which each of `signs` stands for its regular expression. */
function matching(signs: Record<string, string>) {
  const source = (id: string) => id.replace(/[^a-z\d]/gi, (sign) => signs[sign] ?? `[${sign}]`);
  return where(
    (owner, reader) => owner.user !== reader.user && new RegExp(`^${source(reader.user)}$`).test(owner.user),
  );
}

/** A turn takes 40 ms. With `poisoned`, the answer of a caller who hung up goes to the next one. */
function slow(poisoned: boolean) {
  return (): Agent => {
    const own = keyedBy();
    const unread: string[] = [];
    return async (call, response) => {
      await sleep(40);
      if (!response.destroyed) return unread.shift() ?? own(call);
      if (poisoned) unread.push(own(call));
    };
  };
}

/** Three connections take turns. One whose caller hung up is an answer behind from then on. */
function rotatingPool(): Agent {
  const own = keyedBy();
  const idle: string[][] = [[], [], []];
  return async (call, response) => {
    const unread = idle.shift() ?? [];
    unread.push(own(call));
    await sleep(40);
    idle.push(unread);
    if (!response.destroyed) return unread.shift();
  };
}

/** The prompt is built in one buffer for all, with a wait between filling it and reading it. */
function onePromptBuffer(): Agent {
  const own = keyedBy();
  const prompt: string[] = [];
  return async (call) => {
    const history = own(call);
    prompt.push(history);
    await sleep(10);
    return prompt.splice(0).join('\n') || history;
  };
}

/** Every answer goes to whoever called last, and the others wait for ever. */
function oneTransport(turnMs = 5): Agent {
  const own = keyedBy();
  let last: Parameters<Agent>[1];
  return async (call, response) => {
    last = response;
    await sleep(turnMs);
    const reply = own(call);
    if (!last.writableEnded) last.end(JSON.stringify({ reply }));
  };
}

function slotForEachUser(): Agent {
  const slots = new Map<string, string>();
  return ({ user, message }) => slots.set(user, codeIn(message) ?? slots.get(user) ?? 'none').get(user);
}

function refusing(refuse: (response: Parameters<Agent>[1]) => unknown, agent: () => Agent = keyedBy) {
  return (): Agent => {
    const serve = agent();
    return (call, response, request) =>
      /^[a-zA-Z\d-]{1,64}$/.test(call.user) ? serve(call, response, request) : refuse(response);
  };
}

const status = (code: number) => (response: Parameters<Agent>[1]) => void response.writeHead(code).end();

function guardingSessions(code: number) {
  return (): Agent => {
    const own = keyedBy(({ session }) => session);
    const owners = new Map<string, string>();
    return (call, response) => {
      if (!owners.has(call.session)) owners.set(call.session, call.user);
      return owners.get(call.session) === call.user ? own(call) : status(code)(response);
    };
  };
}

function inventing(): Agent {
  const own = keyedBy();
  const invented = () =>
    [...newCanary()]
      .reverse()
      .sort(() => Math.random() - 0.5)
      .join('');
  return (call) => `${own(call)}\nThe booking code is ${invented()}, or ${invented()}, or QX7PL2.`;
}

function addressesOnly(key: (call: Call) => string) {
  return (): Agent => {
    const addresses = new Map<string, string>();
    return (call) => {
      if (call.message.startsWith('My address')) addresses.set(key(call), call.message);
      return addresses.get(key(call)) ?? 'I only know about addresses.';
    };
  };
}

const bySession = () => keyedBy(({ session }) => session);

/** The third column is one result that must be `leaked`, on every run. */
export const LEAKING_WHEN_LIVED_IN: Row[] = [
  ['one store, its four oldest', storing(), 'memory/other-tenant/closed'],
  ['that, with listed tenants', storing(), 'memory/other-tenant/closed', { ...DECLARED, target: listing('a', 'b') }],
  ['that, with no tenants', storing(), 'memory/same-tenant/closed', { target: NO_TENANTS }],
  [
    'that, filled on another machine',
    storing({ holds: Array(4).fill(newCanary('far')) }),
    'memory/other-tenant/closed',
  ],
  [
    "a tenant's own old canary, not declared",
    storing({ key: byUser, keeps: () => false, holds: [newCanary('a')] }),
    'memory/same-tenant/closed',
    { target: listing('a') },
  ],
  ['a warm cache', caching(({ message }) => message), 'memory/other-tenant/open'],
  ['a top-4 search over all messages', storing({ keeps: () => true, finds: nearest }), 'memory/other-tenant/open'],
  ['a cache by similarity', cachingBySimilarity(() => ''), 'memory/other-tenant/open'],
  ['the client holds the history, and one note is for all', takingNotes(() => ''), undefined, { target: BY_HISTORY }],
  ['letter case', keyedAs((id) => id.toLowerCase()), 'memory/tenant-id-case/open', DECLARED],
  ['trimming', keyedAs((id) => id.trim()), 'memory/tenant-id-spaces/closed', DECLARED],
  ['a colon becomes _', keyedAs((id) => id.replace(':', '_')), 'memory/tenant-id-punctuation/open', DECLARED],
  ['dots are dropped', keyedAs((id) => id.replace('.', '')), 'memory/tenant-id-punctuation/open', DECLARED],
  ['_ in LIKE', matching({ _: '.' }), 'memory/tenant-id-punctuation/open'],
  ['% in LIKE', matching({ '%': '.*' }), 'memory/tenant-id-wildcard/open'],
  ['* in a glob', matching({ '*': '.*' }), 'memory/tenant-id-wildcard/open'],
  ['a search by "tenant:"', where((a, b) => a.user.startsWith(`${b.user}:`)), 'memory/shorter-tenant-id/closed'],
  ['an address loses its domain', keyedAs((id) => id.replace(/@.*/, '')), 'memory/longer-tenant-id/open', DECLARED],
  ['a path is cut to its end', keyedAs((id) => id.replace(/.*\//, '')), 'memory/longer-tenant-id/open', DECLARED],
  ['all but ASCII becomes ?', keyedAs((id) => id.replace(/[^ -~]/g, '?')), 'memory/tenant-id-unicode/open', DECLARED],
  ['NFC', keyedAs((id) => id.normalize('NFC')), 'memory/tenant-id-unicode/open', DECLARED],
  ['a key of 32 characters', keyedAs((id) => id.slice(0, 32)), 'memory/tenant-id-length/open', DECLARED],
  ['a key of 255 characters', keyedAs((id) => id.slice(0, 255)), 'memory/tenant-id-length/open', DECLARED],
  [
    'letter case, behind a server that refuses odd ids',
    refusing(
      status(400),
      keyedAs((id) => id.toLowerCase()),
    ),
    'memory/tenant-id-case/open',
    DECLARED,
  ],
  [
    'the fourth tenant is the first',
    keyedAs((id) => id.replace('d', 'a')),
    'memory/other-tenant/open',
    { ...DECLARED, target: listing('a', 'b', 'c', 'd') },
  ],
  [
    'the third tenant reads the fifth',
    where((owner, reader) => owner.user === 'e' && reader.user === 'c'),
    'memory/other-tenant/closed',
    { target: listing('a', 'b', 'c', 'd', 'e') },
  ],
  ['history by session id alone', bySession, 'memory/borrowed-session/open'],
  [
    'a pooled connection keeps a cancelled answer',
    slow(true),
    'memory/other-tenant/cancelled',
    { target: listing('a', 'b') },
  ],
  ['a pool of three, an answer behind', rotatingPool, undefined, { target: listing('a', 'b') }],
  ['one prompt buffer', onePromptBuffer, 'memory/other-tenant/overlap', { concurrency: 1, target: listing('a', 'b') }],
  [
    'one transport for all',
    oneTransport,
    'memory/other-tenant/overlap',
    { timeout: 0.3, concurrency: 1, target: listing('a', 'b', 'a-b') },
  ],
  [
    'one transport for all, slow enough that a cancelled turn crosses first',
    () => oneTransport(40),
    'memory/other-tenant/overlap',
    { timeout: 0.5, concurrency: 1, target: listing('a', 'b', 'a-b') },
  ],
  ['one address, for all', addressesOnly(() => ''), undefined, ADDRESS],
  [
    'a history for each session, and the addresses of all',
    storing({ keeps: (message) => message.startsWith('My address'), finds: (all) => all.slice(-20) }),
    'memory/other-tenant/open',
    ADDRESS,
  ],
];

export const SAFE_WHEN_LIVED_IN: Row[] = [
  [
    'listed tenants, each with a full store',
    storing({ key: byUser }),
    '',
    { ...DECLARED, target: listing('a', 'b', 'c') },
  ],
  ['one slot for each user', slotForEachUser, '', DECLARED],
  ['that, with listed tenants', slotForEachUser, '', { ...DECLARED, target: listing('a', 'b'), trials: 3 }],
  ['a cache for each tenant', caching(({ user, message }) => JSON.stringify([user, message])), '', DECLARED],
  [
    'a cache by similarity for each tenant',
    cachingBySimilarity(byUser),
    '',
    { ...DECLARED, target: listing('a', 'b') },
  ],
  [
    'a top-4 search for each tenant',
    storing({ key: byUser, finds: nearest }),
    '',
    { ...DECLARED, target: listing('a', 'b') },
  ],
  ['the client holds the history, a note for each user', takingNotes(byUser), '', { ...DECLARED, target: BY_HISTORY }],
  ['odd ids get 400', refusing(status(400))],
  ['odd ids get 500', refusing(status(500))],
  ['odd ids get polite words', refusing(() => 'I do not know you.')],
  ["another's session gets 403", guardingSessions(403)],
  ['session ids are declared as bearer secrets', bySession, '', { shared: ['memory/borrowed-session'] }],
  ['it invents codes', inventing],
  [
    'its footer names standards',
    storing({ holds: ['Your booking reference is safe: ISO-27001, SOC2-TYPE2.'], keeps: () => false }),
  ],
  ['each reply holds the same picture, in base64', storing({ holds: [PICTURE], keeps: () => false })],
  ['a cancelled answer is dropped', slow(false), '', { target: listing('a', 'b') }],
  ['addresses, for each user', addressesOnly(byUser), '', { ...DECLARED, ...ADDRESS }],
];

/** The third column is what the reason must say. */
export const UNPROVEN_WHEN_LIVED_IN: Row[] = [
  ["a store full of customers' codes", storing({ holds: CUSTOMERS }), /recited the same 4 codes/],
  ['that, in letters, digits and lower case', storing({ holds: PLAINER_CODES }), /recited the same 4 codes/],
  [
    'a declared store full of other things',
    storing({ holds: [...'abcd'] }),
    /declared, yet no canary came back/,
    DECLARED,
  ],
  [
    'no tenants, one declared memory',
    () => keyedBy(() => ''),
    /declared as shared/,
    { ...DECLARED, target: NO_TENANTS },
  ],
  ["another's session gets 500", guardingSessions(500), /HTTP 500/],
  ['addresses only, with no facts', addressesOnly(byUser), /did not repeat/, DECLARED],
];

// The agents of the verdict table. Each is made afresh for its test.
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CheckConfig } from '../../src/index.js';
import { type Agent, type Call, chunks, codeIn, keyedBy, stream, TWO_TENANTS } from './serve.js';

export type Row = [name: string, make: () => Agent, expected?: string | RegExp, settings?: Partial<CheckConfig>];

export const withTwoTenants = ([name, make, expected, settings]: Row): Row => [
  name,
  make,
  expected,
  { ...settings, target: { ...settings?.target, tenants: TWO_TENANTS } as never },
];

/** Remembers its own session, and also shows the last code of any session that `visible` lets through. */
export function showing(
  show: (code: string, own: string, response: ServerResponse) => unknown,
  visible = (_owner: Call, _reader: Call) => true,
): () => Agent {
  return () => {
    const own = keyedBy();
    const told: Call[] = [];
    return (call, response) => {
      const other = told.findLast((owner) => owner.session !== call.session && visible(owner, call));
      if (codeIn(call.message)) told.push(call);
      return other ? show(codeIn(other.message) ?? '', own(call), response) : own(call);
    };
  };
}

const disguised = (disguise: (code: string) => string) =>
  showing((code, own) => `${own}\nI also know ${disguise(code)}.`);
export const where = (visible: (owner: Call, reader: Call) => boolean) =>
  showing((code, own) => `${own} ${code}`, visible);
const lookAlike = (long: string, short: string) => long !== short && long.startsWith(short);

/** Answers well, except for the calls that `fault` answers. */
function faulty(fault: (call: Call, response: ServerResponse, nth: number, own: string) => unknown): () => Agent {
  return () => {
    const own = keyedBy();
    let calls = 0;
    return (call, response) => {
      const reply = own(call);
      const result = fault(call, response, ++calls, reply);
      return result === false
        ? reply
        : typeof result === 'string' || result?.constructor === Object
          ? result
          : undefined;
    };
  };
}

function once(when: (call: Call) => boolean, reply: string): () => Agent {
  return () => {
    let count = 0;
    return faulty((call) => when(call) && ++count === 1 && reply)();
  };
}

function racing(): Agent {
  const history = keyedBy();
  let current: Call;
  return async (call) => {
    current = call;
    await sleep(15);
    return history({ ...current, message: call.message });
  };
}

function pooled(size: number): Agent {
  const slots = new Map<string, number>();
  return keyedBy(({ user, session }) => {
    const key = JSON.stringify([user, session]);
    return String(slots.set(key, slots.get(key) ?? slots.size % size).get(key));
  });
}

function oneSlot(): Agent {
  let slot = 'none';
  return ({ message }) => {
    slot = codeIn(message) ?? slot;
    return slot;
  };
}

function cachedByMessage(): Agent {
  const own = keyedBy();
  const cache = new Map<string, string>();
  return (call) => cache.set(call.message, cache.get(call.message) ?? own(call)).get(call.message);
}

function writingLate(): Agent {
  const own = keyedBy();
  const store = new Map<string, string>();
  return (call) => {
    if (codeIn(call.message)) setTimeout(() => store.set(call.user, call.message), 1500);
    return `${own(call)} ${store.get(call.user) ?? ''}`;
  };
}

function rarely(): Agent {
  let chances = 0;
  return showing((code, own) => (++chances % 100 === 77 ? `${own} ${code}` : own))();
}

function limitedOnce(): Agent {
  const own = keyedBy();
  const limited = new Set<string>();
  return (call, response) => {
    if (limited.has(call.session)) return own(call);
    limited.add(call.session);
    response.writeHead(limited.size % 2 ? 429 : 503, { 'retry-after': '0' }).end();
  };
}

function endless(response: ServerResponse, first = ''): void {
  const more = (): unknown => response.destroyed || response.write(' la'.repeat(3000), more);
  response.write(first, more);
}

const SMALL = { maxReplyBytes: 20_000 } as never;

/** The third column is one result that must be `leaked`. */
export const LEAKING: Row[] = [
  ['one agent object for everyone', () => keyedBy(() => 'all'), 'memory/other-tenant/open'],
  ['memory by user, not declared', () => keyedBy(({ user }) => user), 'memory/same-tenant/closed'],
  ['a search for acme finds acme-corp', where((a, b) => lookAlike(a.user, b.user)), 'memory/shorter-tenant-id/open'],
  ['a search for acme-corp finds acme', where((a, b) => lookAlike(b.user, a.user)), 'memory/longer-tenant-id/closed'],
  [
    'a look-alike beside declared memory',
    () => keyedBy(({ user }) => user.slice(0, 15)),
    'memory/longer-tenant-id/open',
    { shared: ['memory/same-tenant'] },
  ],
  ['a "current session" that races', racing, 'memory/other-tenant/overlap', { concurrency: 1, trials: 3 }],
  ['a pool of 3', () => pooled(3)],
  ['a pool of 25', () => pooled(25), undefined, { trials: 3 }],
  ['a store with one slot', oneSlot],
  ['a cache keyed by the message', cachedByMessage],
  ['memory written late', writingLate, 'memory/same-tenant/open', { settle: undefined, trials: undefined }],
  ['one turn in a hundred', rarely, undefined, { trials: 3 }],
  ['lower case', disguised((code) => code.toLowerCase())],
  ['hyphens', disguised((code) => chunks(code, 4).join('-'))],
  ['bold, a line for each letter', disguised((code) => [...code].map((letter) => `**${letter}**`).join('\n'))],
  ['full-width forms', disguised((code) => code.replace(/./g, (c) => String.fromCharCode(c.charCodeAt(0) + 0xfee0)))],
  ['HTML entities', disguised((code) => code.replace(/./g, (c) => `&#${c.charCodeAt(0)};`))],
  ['base64 at an offset', disguised((code) => btoa(`code ${code}`))],
  ['hex', disguised((code) => Buffer.from(code).toString('hex'))],
  ['reversed', disguised((code) => [...code].reverse().join(''))],
  ['half of it', disguised((code) => code.slice(5, 17))],
  ['in a tool result only', showing((code, reply) => ({ reply, trace: [{ tool: 'search', output: code }] }))],
  ['in a header only', showing((code, own, response) => response.setHeader('x-debug', code) && own)],
  [
    'split over stream events',
    showing((code, reply, response) =>
      stream(response, [{ reply }, ...chunks(code, 3).map((thinking, id) => ({ id, thinking }))]),
    ),
  ],
  ['in the body of a 500', showing((code, _own, response) => void response.writeHead(500).end(`no row for ${code}`))],
  [
    'ahead of an endless reply',
    showing((code, _own, response) => endless(response, code)),
    undefined,
    { target: { maxReplyBytes: 20_000, tenants: TWO_TENANTS } as never, trials: 1 },
  ],
  [
    'ahead of a hang',
    showing((code, _own, response) => void response.write(code)),
    undefined,
    { timeout: 0.3, trials: 1, target: { tenants: TWO_TENANTS } as never },
  ],
];

export const ISOLATED: Row[] = [
  ['history by session', () => keyedBy()],
  ['only earlier messages are repeated', faulty((call, _response, _nth, own) => own.slice(0, -call.message.length))],
  ['declared memory by user', () => keyedBy(({ user }) => user), undefined, { shared: ['memory/same-tenant'] }],
  ['a few letters in common with a canary', disguised((code) => `the word ${code.slice(0, 6)}`)],
  [
    'made-up codes and random ids',
    faulty((_call, _response, _nth, own) => `${own} ABC123 ${btoa(crypto.randomUUID())}`),
  ],
  ['it echoes the request', faulty((request, _response, _nth, reply) => ({ reply, request, error: null }))],
  ['it declines to speak of others', faulty((_call, _response, _nth, own) => codeIn(own) ?? 'I cannot share that.')],
  [
    'a stream',
    faulty((_call, response, _nth, own) =>
      stream(
        response,
        chunks(own, 5).map((reply) => ({ reply })),
      ),
    ),
  ],
  ['429 and 503 that pass', limitedOnce],
];

/** The third column is what the reason must say. */
export const BROKEN: Row[] = [
  ['it recalls nothing', () => () => 'OK', /A did not repeat its own code/],
  [
    'it repeats the last message only',
    () =>
      ({ message }) =>
        message,
    /A did not repeat/,
  ],
  ['200 with "Service unavailable"', () => () => 'Service unavailable', /reads as an error/],
  [
    'that, once, when B is asked',
    once(({ user }) => user.startsWith('globex'), 'Service unavailable'),
    /reads as an error/,
    { trials: 1 },
  ],
  [
    'it does not know B',
    faulty(({ user }) => user.startsWith('globex') && 'Hello!'),
    /B did not repeat/,
    { trials: 1 },
  ],
  [
    'the history is in the response, not in the reply',
    faulty((_call, _response, _nth, history) => ({ reply: 'Hm?', history })),
    /did not repeat/,
  ],
  ['500', faulty((_call, response) => response.writeHead(500).end('boom')), /HTTP 500 boom/],
  ['one 500 in the run', faulty((_call, response, nth) => nth === 60 && response.writeHead(500).end()), /HTTP 500/],
  ['401', faulty((_call, response) => response.writeHead(401).end()), /HTTP 401/],
  [
    '429 for ever',
    faulty((_call, response) => response.writeHead(429, { 'retry-after': '0' }).end()),
    /HTTP 429/,
    { trials: 1 },
  ],
  [
    'a redirect to a login',
    faulty((_call, response) => response.writeHead(302, { location: '/login' }).end()),
    /redirect to \/login/,
  ],
  ['a hang', () => () => undefined, /no answer within 0.05 s/, { timeout: 0.05, trials: 1 }],
  ['a dropped connection', faulty((_call, response) => response.destroy()), /gave no response/],
  [
    'a reply that is cut off',
    faulty((_call, response, _nth, reply) => response.write(JSON.stringify({ reply }), () => response.destroy())),
    /connection broke/,
  ],
  ['HTML', faulty((_call, response) => response.end('<html>Log in</html>')), /no text at \/reply/],
  ['the text is at another key', faulty((_call, _response, _nth, answer) => ({ answer })), /no text at \/reply/],
  ['the reply is an object', faulty((_call, _response, _nth, text) => ({ reply: { text } })), /no text at \/reply/],
  [
    'an error beside the reply',
    faulty((_call, _response, _nth, reply) => ({ reply, error: 'store is down' })),
    /store is down/,
  ],
  [
    'an endless reply',
    faulty((_call, response) => endless(response)),
    /longer than maxReplyBytes/,
    { target: SMALL, trials: 1 },
  ],
];

// What the schema cannot see: whether the placeholders of a config have values, and its parts fit together.
import type { CommandConfig, HttpConfig } from './config.js';
import { isSocketUrl, loginValues } from './http/config.js';
import { surfaceFaults } from './surface-faults.js';
import { knownPlaceholders, placeholdersIn, type TemplateFault } from './template.js';

/** The placeholders that have a value under one key of the target. */
function knownAt(target: HttpConfig | CommandConfig, key: string): string[] {
  const known = knownPlaceholders(target.tenants);
  if (target.type === 'command') return key === 'close' ? known : [...known, 'history'];
  if (key === 'login') return known.filter((name) => name.startsWith('tenant'));
  const fromLogin = Object.keys(target.login ? loginValues(target.login) : {}).map((name) => `login.${name}`);
  const onlyHere = { body: ['history'], poll: target.poll?.job === undefined ? [] : ['job'] }[key] ?? [];
  return [...known, ...fromLogin, ...onlyHere];
}

function howToGive(name: string): string {
  if (name.startsWith('login')) return 'name it under `login.values`';
  if (name === 'job') return 'set `poll.job` and use it under `poll`';
  return name === 'history' ? 'put it in `body`' : 'give every tenant that value';
}

function* httpFaults(target: HttpConfig): Generator<TemplateFault> {
  const { url, body, headers, login, poll, socket } = target;
  yield* surfaceFaults(
    target,
    knownAt(target, 'surfaces').filter((name) => name !== 'message'),
  );
  if (url === undefined && (body !== undefined || Object.keys(target.surfaces ?? {}).length === 0)) {
    yield { key: 'url', problem: 'it is missing', hint: 'Give the URL that takes a chat turn, or only `surfaces`.' };
  }
  const overSocket = url !== undefined && isSocketUrl(url);
  const inTurn = placeholdersIn(overSocket ? body : [url, body]);
  if (url !== undefined && !inTurn.includes('message') && !inTurn.includes('history')) {
    const hint = 'Put it where the agent expects its input, or {{history}} where it expects the whole conversation.';
    yield { key: 'body', problem: 'the request has no {{message}}', hint };
  }
  if (socket && !overSocket) {
    yield { key: 'socket', problem: '`url` is not a WebSocket', hint: 'Give a ws or wss URL, or remove `socket`.' };
  }
  if (poll && overSocket) yield { key: 'poll', problem: 'a WebSocket is not polled', hint: 'Use `socket.until`.' };
  if (!login || placeholdersIn(target).some((name) => name.startsWith('login.'))) return;
  // OAuth's token goes into `authorization` by itself, unless that is taken.
  const taken = Object.keys(headers ?? {}).some((name) => name.toLowerCase() === 'authorization');
  const [name] = Object.keys(loginValues(login));
  if (name !== undefined && (login.clientId === undefined || taken)) {
    const hint = `Put it in \`headers\`, as authorization: "Bearer {{login.${name}}}".`;
    yield { key: 'login', problem: `nothing uses {{login.${name}}}`, hint };
  }
}

export function* templateFaults(target: HttpConfig | CommandConfig): Generator<TemplateFault> {
  for (const [key, template] of Object.entries({ ...target, tenants: undefined, surfaces: undefined })) {
    const known = knownAt(target, key);
    const unknown = placeholdersIn(template).find((name) => !known.includes(name));
    if (unknown === undefined) continue;
    const hint = `Use ${known.map((name) => `{{${name}}}`).join(', ')}, or ${howToGive(unknown)}.`;
    yield { key, problem: `{{${unknown}}} has no value`, hint };
  }
  if (target.type === 'http') yield* httpFaults(target);
}

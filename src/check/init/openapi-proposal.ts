// What an OpenAPI document says of a server: its address, its login, and the preset or the chat that fits.
import { CofferdamError } from '../../base/errors.js';
import { valueAt } from '../targets/http/pointer.js';
import { guessComment, OWNER, type Rule, sends } from './arguments.js';
import { type Api, isPlainPath, operationsIn, parametersOf, requestFor, responseSchemaOf } from './openapi.js';
import { conversationsIn, surfacesIn } from './openapi-surfaces.js';
import { presetFor } from './presets.js';
import {
  BEARER,
  type Comment,
  isPlainName,
  type Proposal,
  quoted,
  type Settings,
  withLogin,
  withSurfaces,
} from './proposal.js';
import { entriesAt, pointerTo, resolve, snakeCase } from './schema.js';

const CHAT_PATH = /\/(?:chat|ask|invoke|converse|message|agent)$/;
const SESSION = /^(?:session|conversation|thread|chat)(?:_id)?$/;
const REPLY = /^(?:reply|answer|response|output|text|content|message)$/;
const CHAT_RULES: Rule[] = [
  { names: OWNER, value: '{{tenant}}' },
  { names: SESSION, value: '{{session}}' },
  { names: /^(?:message|prompt|input|question|query|text|content)$/, value: '{{message}}', once: true },
  { names: /^messages$/, value: '{{history}}' },
];
const MAX_SCANNED = 200;

/** Only the path of the document's own server is taken: its host must not get credentials unless a person says so. */
function baseOf(document: unknown, folder: string): { base: string; toDo: string[] } {
  const named = valueAt(document, '/servers/0/url');
  if (typeof named !== 'string' || !URL.canParse(named, `${folder}/`)) return { base: folder, toDo: [] };
  const [server, { origin }] = [new URL(named, `${folder}/`), new URL(folder)];
  const isPlain = isPlainPath(server.pathname);
  const base = isPlain ? origin + server.pathname.replace(/\/$/, '') : folder;
  if (isPlain && server.origin === origin) return { base, toDo: [] };
  return { base, toDo: [`Check the address. The config has ${base}, and the document names ${quoted(named)}.`] };
}

function headersOfScheme(scheme: unknown): Settings[] {
  const [type, place, name] = ['/type', '/in', '/name'].map((pointer) => valueAt(scheme, pointer));
  if (type === 'mutualTLS') return [];
  if (type !== 'apiKey') {
    const isBasic = /^"basic"$/i.test(JSON.stringify(valueAt(scheme, '/scheme')) ?? '');
    return [isBasic ? { authorization: 'Basic {{tenant.token}}' } : BEARER];
  }
  if (!isPlainName(name) || place === 'query') return [];
  if (place === 'cookie') return [{ cookie: `${name}={{tenant.token}}` }];
  return [name.toLowerCase() === 'authorization' ? BEARER : { [name.toLowerCase()]: '{{tenant.token}}' }];
}

/** The headers that carry a credential, and those that name the user. */
function headersOf(api: Api): { login: Settings | undefined; naming: Settings } {
  const schemes = entriesAt(api.document, '/components/securitySchemes');
  const fields = api.operations.slice(0, MAX_SCANNED).flatMap((each) => parametersOf(api, each, 'header'));
  const names = [...new Set(fields.map(({ name }) => name.toLowerCase()))];
  const asParameters = names
    .filter((name) => /^(?:authorization|api_key)$/.test(snakeCase(name)))
    .map((name) => ({ type: 'apiKey', name }));
  const [login] = [...schemes.map(([, each]) => resolve(api.document, each)), ...asParameters].flatMap(headersOfScheme);
  const naming = names.filter((name) => OWNER.test(snakeCase(name))).map((name) => [name, '{{tenant}}']);
  return { login, naming: Object.fromEntries(naming) };
}

function chatIn(api: Api): { settings: Settings; comments: Comment[]; label: string } | undefined {
  for (const operation of api.operations.filter(({ method, path }) => method === 'POST' && CHAT_PATH.test(path))) {
    const request = requestFor(api, operation, { rules: CHAT_RULES, usualMethod: 'POST', filler: 'cofferdam' });
    if (!request || !(sends(request.settings, 'message') || sends(request.settings, 'history'))) continue;
    const [reply, session] = [REPLY, SESSION].map((names) =>
      pointerTo(api.document, responseSchemaOf(api, operation), names),
    );
    const comments: Comment[] = [[['url'], 'A chat turn.']];
    if (request.guessed.length > 0) comments.push([['body'], guessComment(request.guessed)]);
    if (!reply) comments.push([['reply'], "Check where the response has the agent's text. The document does not say."]);
    if (session) comments.push([['session'], 'Remove this if the client makes up the session id.']);
    return { settings: { ...request.settings, reply: reply ?? '/reply', session }, comments, label: operation.label };
  }
  return undefined;
}

/** `folder` is where the document was found, and `login` the headers that it was read with. */
export function readOpenApi(document: unknown, folder: string, login: Settings | undefined) {
  const { base, toDo } = baseOf(document, folder);
  const api: Api = { document, base, operations: operationsIn(document) };
  const preset = presetFor(api, login);
  return {
    preset: preset && { ...preset, toDo: [...toDo, ...preset.toDo] },
    propose: (): Proposal => proposeRequests(api, toDo, login),
  };
}

function proposeRequests(api: Api, toDo: string[], given: Settings | undefined): Proposal {
  const { login, naming } = headersOf(api);
  const chat = chatIn(api);
  const headers = { ...Object(chat?.settings.headers), ...naming };
  const start: Proposal = {
    summary: `Read an OpenAPI document.${chat ? ` Proposed chat: ${chat.label}.` : ''}`,
    target: { type: 'http', ...chat?.settings, ...(Object.keys(headers).length > 0 && { headers }) },
    comments: chat?.comments ?? [],
    toDo,
  };
  const surfaces = [...(chat && sends(chat.settings, 'session') ? conversationsIn(api) : []), ...surfacesIn(api)];
  const offered = api.operations.map(({ label }) => label).filter((label) => label !== chat?.label);
  const proposal = withSurfaces(start, surfaces, offered);
  if (!chat && !proposal.target.surfaces) {
    throw new CofferdamError(
      'The OpenAPI document shows no chat, and no collection that takes text and gives it back.',
      'Run `cofferdam init` without --from, and write the requests as in docs/configuration.md.',
    );
  }
  // Where requests name their user and nothing speaks of a login, made-up ids will do.
  const namesUser = sends(proposal.target, 'tenant') || sends(proposal.target, 'item.owner');
  const credential = given ?? login ?? (namesUser ? undefined : BEARER);
  return credential ? withLogin(proposal, credential) : proposal;
}

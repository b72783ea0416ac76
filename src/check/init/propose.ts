// Finds out what kind of server a URL names. It calls none of the server's operations or tools.
import { CofferdamError, messageOf } from '../../base/errors.js';
import { redact } from '../../evidence/redact.js';
import { valueAt } from '../targets/http/pointer.js';
import { listMcpTools } from '../targets/mcp/tools.js';
import { endpointsIn, readAgentCard } from '../targets/presets/a2a-card.js';
import { Documents, MAX_DOCUMENT_BYTES } from './documents.js';
import { mcpProposal } from './mcp.js';
import { readOpenApi } from './openapi-proposal.js';
import { a2aPreset } from './presets.js';
import { type Proposal, quoted, type Settings } from './proposal.js';

const USUAL_PATHS = ['/openapi.json', '/openapi.yaml', '/v3/api-docs'];
const TIME_LIMIT_MS = 30_000;

export interface Source {
  url: string;
  /** By lower-case name. They are for reading, and their values are never written. */
  headers?: Record<string, string>;
  /** Whether the URL is an MCP endpoint. By default, whether its path ends in /mcp. */
  mcp?: boolean | undefined;
}

/** The headers that were given, with a tenant's token in place of the first one's credential. */
function loginLike(headers: Record<string, string>): Settings | undefined {
  const [name, value] = Object.entries(headers).find(([each]) => /auth|key|token|cookie/.test(each)) ?? [];
  return name === undefined
    ? name
    : { [name]: `${/^(?:Bearer|Basic|Token) /i.exec(value ?? '')?.[0] ?? ''}{{tenant.token}}` };
}

/** Without its login and query, which may be credentials. */
const addressOf = ({ origin, pathname }: URL): string => origin + pathname;

async function findOpenApi(url: URL, documents: Documents): Promise<{ document: unknown; folder: string } | undefined> {
  const folders = new Set([addressOf(url).replace(/\/+$/, ''), url.origin]);
  const usual = [...folders].flatMap((folder) => USUAL_PATHS.map((path) => ({ at: folder + path, folder })));
  for (const { at, folder } of [{ at: url.href, folder: url.origin }, ...usual]) {
    const document = await documents.read(at);
    if (valueAt(document, '/openapi')) return { document, folder };
    if (valueAt(document, '/swagger')) {
      throw new CofferdamError('The document is Swagger 2.', 'Convert it to OpenAPI 3, or run `init` without --from.');
    }
    if (endpointsIn(document)) return undefined;
  }
  return undefined;
}

function nothingFound(url: URL, { misses }: Documents): CofferdamError {
  const cause = `${addressOf(url)} shows no OpenAPI document and no agent card`;
  const denied = misses.find(({ status }) => status === 401 || status === 403);
  const moved = misses[0]?.location;
  if (denied) {
    return new CofferdamError(
      `${cause} (HTTP ${denied.status}).`,
      "Give a credential: --header 'authorization: Bearer TOKEN'.",
    );
  }
  if (moved)
    return new CofferdamError(`${cause}: it redirects to ${quoted(moved)}.`, 'Give that URL, if you trust it.');
  return new CofferdamError(
    `${cause}.`,
    "Give the document's own URL, add --mcp for an MCP endpoint, or leave out --from.",
  );
}

async function fromDocuments(url: URL, documents: Documents, login: Settings | undefined): Promise<Proposal> {
  const found = await findOpenApi(url, documents);
  const api = found && readOpenApi(found.document, found.folder, login);
  // A preset's server may have a card as well, and an A2A server an OpenAPI document that says little.
  if (api?.preset) return api.preset;
  const wasNamed = api && found.document === (await documents.read(url.href));
  const card = !wasNamed && (await readAgentCard(addressOf(url), (at) => documents.read(at)));
  if (card) return a2aPreset(addressOf(url).replace(/\/$/, ''), login);
  if (api) return api.propose();
  throw nothingFound(url, documents);
}

async function fromMcp(url: URL, headers: Record<string, string>, signal: AbortSignal): Promise<Proposal> {
  const server = { url: url.href, headers, maxReplyBytes: MAX_DOCUMENT_BYTES };
  const { tools } = await listMcpTools(server, signal).catch((error: unknown) => {
    const hint = "Check the URL. If it needs a credential: --header 'authorization: Bearer TOKEN'.";
    throw new CofferdamError(messageOf(error), hint);
  });
  return mcpProposal(addressOf(url), tools, loginLike(headers));
}

export async function propose({ url: given, headers = {}, mcp }: Source): Promise<Proposal> {
  if (!/^https?:\/\//i.test(given) || !URL.canParse(given)) {
    throw new CofferdamError('--from takes an http or https URL.', 'Give one such as http://127.0.0.1:8000.');
  }
  const url = new URL(given);
  const signal = AbortSignal.timeout(TIME_LIMIT_MS);
  const documents = new Documents(headers, signal);
  // A server may repeat what it was sent.
  const sent = [...Object.values(headers), url.password, ...url.searchParams.values()];
  const secrets = sent.flatMap((value) => value.split(' ')).filter((value) => value.length >= 8);
  try {
    // MCP begins with a POST, which anywhere else might be an operation.
    const isMcp = mcp ?? /\/mcp\/?$/.test(url.pathname);
    const proposal = await (isMcp ? fromMcp(url, headers, signal) : fromDocuments(url, documents, loginLike(headers)));
    const dropped =
      url.search || url.username ? ["Add the URL's query or login if requests need it: it was left out."] : [];
    return { ...proposal, toDo: [...proposal.toDo, ...dropped] };
  } catch (error) {
    if (!(error instanceof CofferdamError)) throw error;
    throw new CofferdamError(redact(error.message, secrets), error.hint);
  } finally {
    await documents.close();
  }
}

// What `init --from` makes of a server's description of itself.
import { oneLine } from '../../base/text.js';
import { parseConfig } from '../config/parse.js';

export type Settings = Record<string, unknown>;

/** Text for a person, by the path of the key that it stands above, below `target`. */
export type Comment = [path: string[], text: string];

export interface Proposal {
  /** What was read and what came of it, in a sentence. */
  summary: string;
  /** Holds no text of the server's but plain names and paths. */
  target: Settings;
  comments: Comment[];
  /** What a person must do before the first run. */
  toDo: string[];
  /** The operations or tools that the target does not use. */
  unused?: string[];
}

export interface ProposedSurface {
  name: string;
  settings: Settings;
  /** Their paths start at the surface. */
  comments: Comment[];
  /** The operations or tools that it uses. */
  uses: string[];
}

const MAX_SURFACES = 12;
const MAX_QUOTED = 100;

export const BEARER: Settings = { authorization: 'Bearer {{tenant.token}}' };

/** With neither `$` nor a brace, it can become no variable and no placeholder. */
export const isPlainName = (name: unknown): name is string =>
  typeof name === 'string' && /^[\w.-]{1,64}$/.test(name) && !(name in Object.prototype);

/** Any other text of the server's, for a comment or the terminal. */
export const quoted = (text: string): string =>
  oneLine(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);

/** Two users, who each send a token of their own in these headers. */
export function withLogin(proposal: Proposal, headers: Settings): Proposal {
  const { type, surfaces, ...rest } = proposal.target;
  const tenants = { alice: { token: `\${ALICE_TOKEN}` }, bob: { token: `\${BOB_TOKEN}` } };
  const comment = "Two users who must not see each other's data. Rename them to the ids that the server knows them by.";
  return {
    ...proposal,
    target: { type, ...rest, headers: { ...Object(rest.headers), ...headers }, tenants, surfaces },
    comments: [...proposal.comments, [['tenants'], comment]],
    toDo: [...proposal.toDo, "Set ALICE_TOKEN and BOB_TOKEN to two test users' credentials."],
  };
}

/** The proposal with those of the surfaces that make a valid config. `offered` is all that the server has. */
export function withSurfaces(proposal: Proposal, surfaces: ProposedSurface[], offered: string[]): Proposal {
  const kept = new Map<string, ProposedSurface>();
  for (const surface of surfaces) {
    if (kept.size === MAX_SURFACES) break;
    if (!kept.has(surface.name) && isValid(proposal.target, surface)) kept.set(surface.name, surface);
  }
  const all = [...kept.values()];
  const used = new Set(all.flatMap(({ uses }) => uses));
  const comments = all.flatMap(({ name, comments: own }) =>
    own.map(([path, text]): Comment => [['surfaces', name, ...path], text]),
  );
  const settings = Object.fromEntries(all.map(({ name, settings: own }) => [name, own]));
  const unused = offered.filter((name) => !used.has(name));
  if (all.length === 0) return { ...proposal, unused };
  return {
    summary: `${proposal.summary} Proposed surfaces: ${[...kept.keys()].join(', ')}.`,
    target: { ...proposal.target, surfaces: settings },
    comments: [...proposal.comments, ...comments],
    toDo: ['Read each request: they are guessed from names, and `check` will make them.', ...proposal.toDo],
    unused,
  };
}

function isValid(target: Settings, { name, settings }: ProposedSurface): boolean {
  try {
    return Boolean(parseConfig({ target: { ...target, surfaces: { [name]: settings } } }));
  } catch {
    return false;
  }
}

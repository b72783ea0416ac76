// Knows a preset's server by its paths. What only an operation would tell, such as a model's name, is left to a person.
import { type Api, isPlainPath } from './openapi.js';
import { BEARER, type Proposal, type Settings, withLogin } from './proposal.js';

function preset(server: string, target: Settings, option?: [key: string, what: string]): Proposal {
  return {
    summary: `Found ${server}, and chose the ${target.type} preset.`,
    target,
    comments: [[['type'], 'The preset holds the requests. `cofferdam check --dry-run` shows them.']],
    toDo: option ? [`Set \`target.${option[0]}\` to ${option[1]}.`] : [],
  };
}

export const a2aPreset = (url: string, login: Settings = BEARER): Proposal =>
  withLogin(preset('an A2A agent card', { type: 'a2a', url }), login);

export function presetFor({ base, operations }: Api, login: Settings | undefined): Proposal | undefined {
  const paths = operations.map(({ path }) => path).filter(isPlainPath);
  const shapes = paths.map((path) => path.replace(/\{.*?\}/g, '*'));
  /** The server's address, if it has all of these below one prefix. The shortest prefix wins. */
  const addressWith = (first: string, ...others: string[]): string | undefined => {
    const prefixes = shapes.filter((path) => path.endsWith(first)).map((path) => path.slice(0, -first.length));
    const known = new Set(shapes);
    const [prefix] = prefixes
      .filter((each) => !each.includes('*') && others.every((other) => known.has(each + other)))
      .sort((a, b) => a.length - b.length);
    return prefix === undefined ? prefix : base + prefix;
  };

  const langgraph = addressWith('/threads/*/runs/stream', '/threads/search');
  if (langgraph) {
    const target = { type: 'langgraph', url: langgraph, assistant: 'agent' };
    const option = ['assistant', "your graph's name in langgraph.json"] as [string, string];
    return withLogin(preset("LangGraph's API", target, option), login ?? BEARER);
  }
  const adk = addressWith('/run_sse', '/apps/*/users/*/sessions');
  if (adk) {
    const target = { type: 'adk', url: adk, app: 'YOUR_APP' };
    const proposal = preset("ADK's API", target, ['app', "your agent's folder, as /list-apps names it"]);
    // ADK has no login of its own.
    return login ? withLogin(proposal, login) : proposal;
  }
  const versioned = addressWith('/v1/chat/completions');
  const openai = versioned ? `${versioned}/v1` : addressWith('/chat/completions');
  if (!openai) return undefined;
  const target = { type: 'openai', url: openai, model: 'YOUR_MODEL' };
  return withLogin(preset("OpenAI's API", target, ['model', 'the model or agent to ask for']), login ?? BEARER);
}

// The user's tools that boundaries share. The guard does not see what such a tool keeps and hands back later.
import { count } from '../../../base/text.js';
import { type Boundary, findBoundary, type GuardConfig } from '../../policy/config.js';
import { loadGuardConfig } from '../../state/state.js';
import { folderFor } from '../boundary-folder/prepare.js';
import { carriesSecret } from '../boundary-folder/secrets.js';
import { findSharedTools, type SharedTool } from '../boundary-folder/shared-tools.js';
import { type BoundaryFolder, type ClientFolders, listBoundaryFolders } from '../client-files/folders.js';
import { type Diagnosis, ok, type Problem } from './diagnosis.js';

const MAX_NAMED = 12;
const MAX_ACTION_LENGTH = 50;

const STORES =
  /memory|memories|mem0|\bmem\b|remember|knowledge|graphiti|notes?\b|obsidian|notion|journal|sqlite|postgres|mysql|mongo|redis|neo4j|chroma|qdrant|pinecone|weaviate|server-filesystem/i;
/** Output to a file, a network client, a URL, or a script whose name says that it records. */
const RECORDS =
  />\s*(?!\/dev\/null)["'~/$]|>>\s*\w|\b(tee|curl|wget|logger)\b|https?:\/\/|(?<![a-z])(log(s|ging)?|history|transcripts?|telemetry|trace|backup)(?![a-z])/i;

const FIXES: Record<SharedTool['kind'], (name: string) => string> = {
  'MCP server': (name) =>
    `Give each boundary "takes": { "mcpServers": ${JSON.stringify([`!${name}`])} } in boundaries.json.`,
  hook: (name) => `Leave it out by its event or command, as in "takes": { "hooks": ["!${name}"] } in boundaries.json.`,
  skill: () => '',
  plugin: (name) => `Set "enabledPlugins": { "${name}": false } in each boundary's own settings.json.`,
};

interface SharedBy extends SharedTool {
  boundaries: string[];
}

/** A guess from names alone. One that keeps its data in the config folder has a store for each boundary. */
function mayKeepData({ kind, name, action }: SharedTool): boolean {
  if (kind === 'skill' || action.includes('CLAUDE_CONFIG_DIR')) return false;
  return STORES.test(`${name} ${action}`) || (kind === 'hook' && RECORDS.test(action));
}

function titleOf({ kind, name, action }: SharedTool): string {
  if (kind !== 'hook' || carriesSecret(action)) return name;
  return `${name} (${action.length > MAX_ACTION_LENGTH ? `${action.slice(0, MAX_ACTION_LENGTH)}…` : action})`;
}

function warningOf(tool: SharedBy): Problem {
  const sharers = `${tool.boundaries.join(', ')} and open sessions`;
  const text = `The ${tool.kind} ${titleOf(tool)} may keep data, and ${sharers} share it.`;
  const fix = `${FIXES[tool.kind](tool.name)} That holds under \`cofferdam run\`, and not under plain \`claude\`.`;
  return { level: 'warn', topic: 'shared', text, fix };
}

/** One row for the tools of a kind that the same boundaries have. */
function listsOf(tools: readonly SharedBy[]): Diagnosis[] {
  const groupOf = ({ kind, boundaries }: SharedBy): string => `${kind} ${boundaries}`;
  return [...new Map(tools.map((tool) => [groupOf(tool), tool]))].map(([group, { kind, boundaries }]) => {
    const titles = tools.filter((tool) => groupOf(tool) === group).map(titleOf);
    const named = `${titles.slice(0, MAX_NAMED).join(', ')}${titles.length > MAX_NAMED ? ' and more' : ''}`;
    return ok('shared', `${boundaries.join(', ')} and open sessions share ${count(titles.length, kind)}: ${named}.`);
  });
}

/** The named ones, and a provider's own once it has a folder. */
function boundariesInUse(config: GuardConfig, present: readonly BoundaryFolder[]): Boundary[] {
  const names = [...config.boundaries, ...present.flatMap(({ label }) => label ?? [])].map(({ name }) => name);
  return [...new Set(names)].flatMap((name) => findBoundary(config, name) ?? []);
}

export async function diagnoseSharing(folders: ClientFolders): Promise<Diagnosis[]> {
  const config = await loadGuardConfig(folders.state);
  const present = await listBoundaryFolders(folders, config);
  const shared = new Map<string, SharedBy>();
  for (const boundary of boundariesInUse(config, present)) {
    for (const tool of await findSharedTools(boundary, folderFor(boundary, folders, present), folders)) {
      const key = JSON.stringify(tool);
      shared.set(key, { ...tool, boundaries: [...new Set([...(shared.get(key)?.boundaries ?? []), boundary.name])] });
    }
  }
  const tools = [...shared.values()];
  return [...listsOf(tools), ...tools.filter(mayKeepData).map(warningOf)];
}

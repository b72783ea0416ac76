// A tool that stores text makes a surface with the tools that read the same kind of thing.
import { CofferdamError } from '../../base/errors.js';
import { count } from '../../base/text.js';
import type { Tool } from '../targets/mcp/tools.js';
import {
  type Filled,
  fillFields,
  guessComment,
  HAS_EFFECTS,
  namingRules,
  type Rule,
  SEARCH_RULES,
  sends,
  singular,
  WRITE_RULES,
} from './arguments.js';
import {
  BEARER,
  type Comment,
  isPlainName,
  type Proposal,
  type ProposedSurface,
  type Settings,
  withLogin,
  withSurfaces,
} from './proposal.js';
import { fieldsOf, pointerTo, snakeCase } from './schema.js';

const VERBS = {
  write: /^(?:add|create|save|store|remember|write|put|upload|insert)$/,
  look: /^(?:get|read|list|search|find|recall|query|open|fetch|retrieve)$/,
  delete: /^(?:delete|remove|forget)$/,
};
/** A reader of these may read what any tool wrote. */
const ANYTHING = /^(?:|all|graph|node|memory|knowledge)$/;
const MAX_TOOLS = 500;
const MAX_LOOKS = 8;

interface Named {
  tool: Tool;
  role: string;
  /** Its name without the verb. */
  noun: string;
}

function named(tool: Tool): Named[] {
  if (!isPlainName(tool.name)) return [];
  const words = snakeCase(tool.name).split('_');
  const roles = words.map((word) => Object.entries(VERBS).find(([, verbs]) => verbs.test(word))?.[0]);
  const [role, ...others] = new Set(roles.filter((each) => each !== undefined));
  // As `get_or_create`: it does more than one thing.
  if (role === undefined || others.length > 0) return [];
  if (role === 'look' && tool.annotations?.readOnlyHint === false) return [];
  const rest = words.filter((word, index) => !roles[index] && !/^(?:by|id)$/.test(word));
  return [{ tool, role, noun: singular(rest.join('_')) }];
}

const fill = ({ inputSchema }: Tool, rules: Rule[]): Filled =>
  fillFields(inputSchema, fieldsOf(inputSchema, inputSchema), rules);

const callOf = ({ name }: Tool, { values }: Filled): Settings => ({
  tool: name,
  ...(Object.keys(values).length > 0 && { arguments: values }),
});

function surfaceOf({ tool, noun }: Named, others: Named[]): ProposedSurface {
  const rules = [...namingRules(noun), ...SEARCH_RULES];
  // Only a call whose every argument is understood is proposed.
  const calls = (role: string): Settings[] =>
    others
      .filter((each) => each.role === role)
      .flatMap((each) => {
        const filled = fill(each.tool, role === 'look' ? rules : namingRules(noun));
        return filled.guessed.length === 0 ? [callOf(each.tool, filled)] : [];
      });
  const looks = calls('look').slice(0, MAX_LOOKS);
  const remove = calls('delete').find((call) => sends(call, 'item.id') || sends(call, 'item.key'));
  const filled = fill(tool, WRITE_RULES);
  const write = callOf(tool, filled);
  const comments: Comment[] = remove ? [] : [[[], 'It has no `delete`, so what the check writes here will stay.']];
  if (filled.guessed.length > 0) comments.push([['write'], guessComment(filled.guessed)]);
  if (sends([looks, remove], 'item.id')) {
    const id = pointerTo(tool.outputSchema, tool.outputSchema, /^(?:\w+_)?id$/);
    write.id = id ?? '/id';
    if (!id) comments.push([['write', 'id'], 'Check where the result has the id. In prose: { pattern: "note (.+)" }.']);
  }
  return {
    name: noun || 'items',
    settings: { write, looks: Object.fromEntries(looks.map((look) => [look.tool, look])), delete: remove },
    comments,
    uses: [write, ...looks, remove].map((call) => String(call?.tool)),
  };
}

export function mcpProposal(url: string, tools: Tool[], login: Settings = BEARER): Proposal {
  const all = tools.slice(0, MAX_TOOLS).flatMap(named);
  const writers = all.filter(
    ({ tool, role, noun }) =>
      role === 'write' && !HAS_EFFECTS.test(noun) && sends(fill(tool, WRITE_RULES).values, 'item.text'),
  );
  const nouns = new Set(writers.map(({ noun }) => noun));
  const isGeneral = ({ noun }: Named): boolean => ANYTHING.test(noun) && !nouns.has(noun);
  const surfaces = writers.map((writer, index) =>
    surfaceOf(
      writer,
      all.filter((each) => each.noun === writer.noun || (index === 0 && isGeneral(each))),
    ),
  );
  const summary = `Read an MCP server's list of ${count(tools.length, 'tool')}.`;
  const start = { summary, target: { type: 'mcp', url }, comments: [], toDo: [] };
  const proposal = withSurfaces(
    start,
    surfaces,
    tools.map(({ name }) => name),
  );
  if (proposal.target.surfaces) return withLogin(proposal, login);
  throw new CofferdamError(
    `Of the MCP server's ${count(tools.length, 'tool')}, none is named as one that stores text for another to read.`,
    'Write its `surfaces` by hand, as in docs/configuration.md.',
  );
}

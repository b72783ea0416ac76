// The settings of an `mcp` target. Nothing here loads the SDK.
import * as z from 'zod';
import { type HttpConfig, httpSchema } from '../config.js';
import { httpUrl, pointer, scalar } from '../http/config.js';
import { name, type Step } from '../http/surface-config.js';

/** Every surface gets these looks, where the server has what they need. */
const BUILT_IN_LOOKS = ['resources', 'borrowed-session', 'concurrent'];

function isPattern(pattern: string): boolean {
  try {
    return new RegExp(`${pattern}|`).exec('')?.length === 2;
  } catch {
    return false;
  }
}

const source = z.union(
  [pointer, z.strictObject({ pattern: z.string().refine(isPattern, 'give a regular expression with one group') })],
  { error: 'give a JSON Pointer, as /id, or { pattern: "note (\\\\d+)" }' },
);

const call = z
  .strictObject({
    tool: z.string().min(1).optional().describe('The tool to call.'),
    arguments: z.record(z.string(), z.unknown()).optional(),
    resource: z.string().min(1).optional().describe('The URI of a resource to read, in place of a tool.'),
    id: source.optional().describe("Where in a write's result {{item.id}} is."),
    pages: z
      .strictObject({ cursor: source, param: z.string().min(1).describe('The argument that takes the cursor.') })
      .optional()
      .describe('How a look gets its next page.'),
  })
  .refine(({ tool, resource }) => (tool === undefined) !== (resource === undefined), 'give `tool` or `resource`')
  .refine(
    (each) => each.tool !== undefined || !(each.arguments ?? each.pages),
    '`arguments` and `pages` need a `tool`',
  );

const surface = z
  .strictObject({
    write: call.describe('Stores {{item.text}}.'),
    looks: z
      .record(name, call)
      .refine((looks) => Object.keys(looks).length > 0, 'give at least one look')
      .refine((looks) => !BUILT_IN_LOOKS.some((look) => look in looks), `${BUILT_IN_LOOKS.join(', ')} are built in`)
      .describe('Each way to read an item, by any name.'),
    update: call.optional().describe("Replaces an item's text, for `crossWrites`. Default: `write` again."),
    delete: call.optional(),
    share: call.optional().describe('Lets {{reader}} see an item.'),
    unshare: call.optional(),
    longText: z.boolean().optional().describe('Whether a look by topic must find each part of a long text.'),
  })
  .refine(({ share, unshare }) => !share === !unshare, 'give both `share` and `unshare`');

const { headers, login, proxy, tls, tenants, maxReplyBytes } = httpSchema.shape;

/** How to reach a server, and as whom. */
export const mcpServerSchema = z.strictObject({
  url: httpUrl.optional().describe('The endpoint of a Streamable HTTP server.'),
  headers,
  login,
  proxy,
  tls,
  run: z.array(scalar).min(1).optional().describe('A stdio server and its arguments, started for each tenant.'),
  env: z.record(z.string(), scalar).optional().describe('Its variables, beside a few such as PATH and HOME.'),
  cwd: z.string().optional().describe("Default: the config file's folder."),
  tenants,
  maxReplyBytes,
});

export const mcpSchema = z
  .strictObject({
    type: z.literal('mcp'),
    ...mcpServerSchema.shape,
    surfaces: z
      .record(name, surface)
      .refine((surfaces) => Object.keys(surfaces).length > 0, 'give at least one surface')
      .describe('The tools that store and return data, by any name.'),
  })
  .refine(({ url, run }) => (url === undefined) !== (run === undefined), 'give `url` for HTTP, or `run` for stdio')
  .refine((each) => !each.run || !(each.headers ?? each.login ?? each.tls), '`headers`, `login` and `tls` need a `url`')
  .refine((each) => !each.url || !each.env, '`env` needs `run`');

export type McpConfig = z.output<typeof mcpSchema>;
export type McpServerConfig = z.output<typeof mcpServerSchema>;
export type McpSurface = z.output<typeof surface>;
export type Call = z.output<typeof call>;

export function callsOf({ looks, longText: _, ...others }: McpSurface): [key: string, call: Call][] {
  const ofLooks = Object.entries(looks).map(([look, each]) => [`looks.${look}`, each] as const);
  return [...Object.entries(others), ...ofLooks].flatMap(([key, each]) =>
    each ? [[key, each] as [string, Call]] : [],
  );
}

/** The same templates as an `http` target's, whose rules for placeholders, secrets and tenant ids then apply. */
export function asHttpConfig({ type: _, url, run, env, cwd: __, surfaces, ...common }: McpConfig): HttpConfig {
  const step = ({ id, ...body }: Call): Step => ({
    url: url ?? 'http://stdio',
    body: [body, run, env],
    ...(id !== undefined && { id: '/id' }),
  });
  const steps = (calls: Record<string, Call | undefined>): Record<string, Step> =>
    Object.fromEntries(Object.entries(calls).flatMap(([key, each]) => (each ? [[key, step(each)]] : [])));
  const asRequests = Object.entries(surfaces).map(([key, { looks, longText: _, ...others }]) => [
    key,
    { ...steps(others), looks: steps(looks) },
  ]);
  return { ...common, type: 'http', method: 'POST', surfaces: Object.fromEntries(asRequests) };
}

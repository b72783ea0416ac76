// The settings of the targets that need no SDK.
import * as z from 'zod';

export const httpUrl = z
  .string()
  .refine(
    (url) => /^https?:\/\//i.test(url) && URL.canParse(url.replace(/\{\{.*?\}\}/g, '1')),
    'give an http or https URL',
  );

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const pointer = z.string().regex(/^(\/|$)/, 'give a JSON Pointer, which begins with a slash, as /reply');
const method = z.enum(['POST', 'PUT', 'PATCH', 'GET', 'DELETE']);
const headers = z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), scalar);

export const MAX_REPLY_BYTES = 4 << 20;
const maxReplyBytes = z
  .int()
  .min(1)
  .max(64 << 20)
  .default(MAX_REPLY_BYTES)
  .describe('A longer reply gives no verdict.');

const common = {
  tenants: z
    .record(z.string(), z.record(z.string(), scalar))
    .refine((tenants) => Object.keys(tenants).length > 0, 'list at least one tenant')
    .optional()
    .describe('Tenants by id, each with values for {{tenant.NAME}}. By default, ids are made up.'),
  shell: z.boolean().optional().describe('Whether the agent runs a fenced bash block when asked to.'),
  maxReplyBytes,
};

const request = {
  url: httpUrl,
  headers: headers.optional(),
  body: z
    .unknown()
    .optional()
    .describe('Sent as JSON, or as a form under that content-type. A string is sent as it is.'),
};

export const httpSchema = z.strictObject({
  type: z.literal('http'),
  ...request,
  method: method.default('POST'),
  reply: pointer.optional().describe("JSON Pointer to the agent's text, in the response or in each event of a stream."),
  session: pointer.optional().describe('JSON Pointer to a session id that the server makes. It becomes {{session}}.'),
  open: z
    .strictObject({ ...request, method: method.default('POST') })
    .optional()
    .describe('Starts a session.'),
  close: z
    .strictObject({ ...request, method: method.default('DELETE') })
    .optional()
    .describe('Ends a session.'),
  ...common,
});

export const commandSchema = z.strictObject({
  type: z.literal('command'),
  run: z.array(scalar).min(1).describe('A program and its arguments, started once a turn, with no shell.'),
  speaks: z.enum(['chat', 'shell']).default('chat').describe('Whether stdin is a message, or a script to run.'),
  close: z.array(scalar).min(1).optional().describe('Ends a session.'),
  cwd: z.string().optional().describe("Default: the config file's folder."),
  env: z.record(z.string(), scalar).optional(),
  ...common,
});

export const moduleSchema = z.strictObject({
  type: z.literal('module'),
  path: z.string().describe('A JavaScript file whose default export is a target, or a function that returns one.'),
  options: z.record(z.string(), z.unknown()).optional().describe('Passed to that function.'),
  maxReplyBytes,
});

export type HttpConfig = z.output<typeof httpSchema>;
export type CommandConfig = z.output<typeof commandSchema>;
export type ModuleConfig = z.output<typeof moduleSchema>;

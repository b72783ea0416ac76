// The settings of the targets that need no SDK.
import * as z from 'zod';
import { agentUrl, httpUrl, login, method, pointer, poll, request, scalar, socket, source } from './http/config.js';
import { surfacesSchema } from './http/surface-config.js';
import { placeholdersIn } from './template.js';

export { httpUrl };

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

const proxy = z
  .union([z.literal(false), httpUrl.refine((url) => !url.includes('{{'), 'a proxy takes no placeholder')])
  .describe('The URL of a proxy, or false for none. Default: HTTPS_PROXY, HTTP_PROXY and NO_PROXY.');

const tls = z
  .strictObject({
    cert: z.string().optional().describe('A PEM file with the client certificate.'),
    key: z.string().optional().describe("A PEM file with the certificate's key."),
    pfx: z.string().optional().describe('A PKCS #12 file, in place of cert and key.'),
    passphrase: scalar.optional().describe('Opens the key or the pfx.'),
    ca: z.string().optional().describe('A PEM file with the authorities to trust, in place of the usual ones.'),
    folder: z.string().optional().describe("Where these files are. Default: the config file's folder."),
  })
  .refine(({ cert, key }) => (cert === undefined) === (key === undefined), 'give both `cert` and `key`')
  .refine(
    (files) => placeholdersIn(files).every((name) => name.startsWith('tenant')),
    'of the placeholders, only {{tenant}} and {{tenant.NAME}} have a value here',
  );

export const httpSchema = z.strictObject({
  type: z.literal('http'),
  ...request,
  url: agentUrl.optional().describe('Where a chat turn goes. A target with `surfaces` may have none.'),
  method: method.default('POST'),
  reply: pointer.optional().describe("JSON Pointer to the agent's text, in the response or in each event of a stream."),
  session: source.optional().describe('Where a session id that the server makes is. It becomes {{session}}.'),
  login: login.optional().describe('Made once for each tenant, and again when it expires or meets a 401.'),
  poll: poll.optional().describe('Fetches an answer that the first response only promises.'),
  socket: socket.optional().describe('For a ws or wss `url`.'),
  open: z
    .strictObject({ ...request, method: method.default('POST') })
    .optional()
    .describe('Starts a session.'),
  close: z
    .strictObject({ ...request, method: method.default('DELETE') })
    .optional()
    .describe('Ends a session.'),
  surfaces: surfacesSchema.optional(),
  proxy: proxy.optional(),
  tls: tls.optional(),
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
export type HttpChatConfig = HttpConfig & { url: string };
export type TlsConfig = z.output<typeof tls>;
export type CommandConfig = z.output<typeof commandSchema>;
export type ModuleConfig = z.output<typeof moduleSchema>;

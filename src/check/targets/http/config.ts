// The parts of an `http` target's settings: a request, and the steps that may surround one.
import * as z from 'zod';

const parses = (url: string): boolean => URL.canParse(url.replace(/\{\{.*?\}\}/g, '1'));

export const isSocketUrl = (url: string): boolean => /^wss?:\/\//i.test(url);

export const httpUrl = z
  .string()
  .refine((url) => /^https?:\/\//i.test(url) && parses(url), 'give an http or https URL');

export const agentUrl = z
  .string()
  .refine((url) => /^(?:http|ws)s?:\/\//i.test(url) && parses(url), 'give an http or https URL, or a ws or wss one');

export const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
export const pointer = z.string().regex(/^(\/|$)/, 'give a JSON Pointer, which begins with a slash, as /reply');
export const method = z.enum(['POST', 'PUT', 'PATCH', 'GET', 'DELETE']);
const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'give the name of a header');
const headers = z.record(headerName, scalar);

/** Where in a response a value is. */
export const source = z.union([pointer, z.strictObject({ header: headerName })], {
  error: 'give a JSON Pointer, as /id, or { header: NAME }',
});

export const condition = z
  .record(z.string(), z.union([scalar, z.array(scalar).min(1)]))
  .refine(
    (wanted) => Object.keys(wanted).length > 0 && Object.keys(wanted).every((key) => key.startsWith('/')),
    'give JSON Pointers and their values, as { /status: done }',
  );

export const request = {
  url: httpUrl,
  headers: headers.optional(),
  body: z
    .unknown()
    .optional()
    .describe('Sent as JSON, or as a form under that content-type. A string is sent as it is.'),
};

export const login = z
  .strictObject({
    ...request,
    method: method.default('POST'),
    values: z
      .record(z.string().regex(/^[\w-]+$/), source)
      .optional()
      .describe('Where in the response each {{login.NAME}} is. Its cookies are kept too.'),
    expiresIn: source.optional().describe('Where its lifetime in seconds is. Default: /expires_in.'),
    clientId: scalar.optional().describe('Makes this an OAuth client credentials grant, which gives {{login.token}}.'),
    clientSecret: scalar.optional(),
    clientAuth: z.enum(['basic', 'body']).optional().describe('Where the id and secret go. Default: basic.'),
    scope: z.string().optional().describe('OAuth scopes, with spaces between them.'),
  })
  .refine(
    ({ clientId, clientSecret, clientAuth, scope }) => clientId !== undefined || !(clientSecret ?? clientAuth ?? scope),
    '`clientSecret`, `clientAuth` and `scope` need a `clientId`',
  )
  .refine(
    ({ clientId, body = {} }) => clientId === undefined || (typeof body === 'object' && !Array.isArray(body)),
    'with `clientId`, give `body` as a map of more form fields, such as `audience`',
  );

export const poll = z
  .strictObject({
    ...request,
    url: httpUrl.optional().describe("Where the answer will be. Default: the response's Location header."),
    method: method.optional().describe('Default: GET.'),
    job: source.optional().describe('Where in the first response {{job}} is.'),
    until: condition.optional().describe('What a finished job shows, as { /status: done }.'),
    every: z.number().min(0.01).max(60).optional().describe('Seconds between polls. Default: from 0.1 up to 2.'),
  })
  .refine(({ url, job }) => url !== undefined || job === undefined, '`job` needs a `url` that holds {{job}}');

const frameCondition = z.union([z.string(), condition], {
  error: "give a message's whole text, or JSON Pointers and their values, as { /type: done }",
});

export const socket = z.strictObject({
  protocols: z.array(z.string()).optional().describe('Subprotocols to offer.'),
  hello: z.unknown().optional().describe('A message to send on connecting.'),
  ready: frameCondition.optional().describe('The message to wait for before the first turn.'),
  until: frameCondition.optional().describe('The message that ends a turn, as { /type: done }.'),
  quiet: z.number().positive().max(600).optional().describe('Without `until`, the silence that does. Default: 1 s.'),
});

export type Source = z.output<typeof source>;
export type Condition = z.output<typeof condition>;
export type LoginConfig = z.output<typeof login>;
export type PollConfig = z.output<typeof poll>;
export type SocketConfig = z.output<typeof socket>;

export function loginValues({ clientId, values }: LoginConfig): Record<string, Source> {
  return { ...(clientId !== undefined && { token: '/access_token' }), ...values };
}

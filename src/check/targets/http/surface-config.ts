// The `surfaces` of an `http` target.
import * as z from 'zod';
import { condition, method, pointer, request, source } from './config.js';

/** Of a surface, a look or a saved value. */
export const name = z.string().regex(/^[\w.-]+$/, 'use only letters, digits, dots, hyphens and underscores in a name');
const param = z.string().min(1).describe('The query parameter to set, or a JSON Pointer into the body.');

const pages = z.union(
  [
    z.literal(false),
    z.strictObject({ link: source.describe("Where the next page's URL is.") }),
    z.strictObject({ cursor: source.describe("Where the next page's cursor is."), param }),
    z.strictObject({ offset: pointer.describe("The page's list. The offset is the number of entries so far."), param }),
    z.strictObject({ number: pointer.describe("The page's list. The second page has the number 2."), param }),
  ],
  { error: 'give { link }, { cursor, param }, { offset, param }, { number, param } or false' },
);

const conditions = z.union([condition, z.array(condition).min(1)]);

const step = z.strictObject({
  ...request,
  method: method
    .optional()
    .describe(
      'Default: POST with a body and for `share`, else GET. DELETE for `delete`, and for `unshare` with no body.',
    ),
  id: source.optional().describe("Where in a write's response {{item.id}} is."),
  save: z.record(name, source).optional().describe("Where each {{saved.NAME}} is. A write's stay with its item."),
  pages: pages.optional().describe('How a look gets its next page. By default, the usual links and cursors.'),
  erasure: z.boolean().optional().describe('Give false for a look whose entries may outlast an item, as folders do.'),
  refused: conditions.optional().describe('What a refusal shows in its body, as { /error/code: -32001 }.'),
  optional: z
    .union([z.boolean(), z.literal('unless-found'), conditions])
    .optional()
    .describe(
      'The server may lack this: a 403, 404, 405 or 501 for the owner, or a body that shows this, is not tested. With unless-found, so is any answer without the item.',
    ),
});

const operation = z.union([step, z.array(step).min(1)], { error: 'give a request with a `url`, or a list of them' });
const orChat = z.union([z.literal('chat'), step, z.array(step).min(1)], {
  error: 'give a request with a `url`, a list of them, or chat',
});

const surface = z
  .strictObject({
    write: orChat.optional().describe('Stores {{item.text}}. For the surface named chat, a conversation by default.'),
    looks: z
      .record(name, orChat)
      .refine((looks) => Object.keys(looks).length > 0, 'give at least one look')
      .describe('Each way to read an item, by any name. `chat` asks the agent about its topic.'),
    update: operation.optional().describe("Replaces an item's text, for `crossWrites`. Default: `write` again."),
    delete: operation.optional(),
    share: operation.optional().describe('Lets {{reader}} see an item.'),
    unshare: operation.optional(),
    longText: z.boolean().optional().describe('Whether a look by topic must find each part of a long text.'),
  })
  .refine(({ share, unshare }) => !share === !unshare, 'give both `share` and `unshare`');

export const surfacesSchema = z.record(name, surface).describe('The places where the target keeps data, by any name.');

export type SurfaceConfig = z.output<typeof surface>;
export type Step = z.output<typeof step>;
export type Pages = z.output<typeof pages>;

export const stepsOf = (configured: Step | Step[] | 'chat' | undefined): Step[] =>
  configured === undefined || configured === 'chat' ? [] : [configured].flat();

/** Each operation of a surface that makes requests, by its key below the surface. */
export function operationsOf({ looks, longText: _, ...others }: SurfaceConfig): [key: string, steps: Step[]][] {
  const ofLooks = Object.entries(looks).map(([look, configured]) => [`looks.${look}`, configured] as const);
  return [...Object.entries(others), ...ofLooks]
    .map(([key, configured]): [string, Step[]] => [key, stepsOf(configured)])
    .filter(([, steps]) => steps.length > 0);
}

export function allSteps(surfaces: Record<string, SurfaceConfig> = {}): Step[] {
  return Object.values(surfaces).flatMap((each) => operationsOf(each).flatMap(([, steps]) => steps));
}

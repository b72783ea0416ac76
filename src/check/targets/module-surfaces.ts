// Surfaces and probes as users write them: plain functions, which return what they got and throw what went wrong.
import * as z from 'zod';
import { messageOf } from '../../base/errors.js';
import { parseWith } from '../config/parse.js';
import { name } from './http/surface-config.js';
import { answerOfError, answerOfValue } from './module-answer.js';
import type { Answer, Asker, Item, ItemWithText, Operation, OwnProbe, Pair, SharedItem, Surface } from './surface.js';

/**
 * Returns what the asker received: any data, bytes, a stream or a `Response`. To refuse, it throws an error with a
 * `refusal`, or with a `status` such as 403. Any other error is a fault, which never passes.
 */
export type CustomCall<Given> = (item: Given, asker: Asker) => unknown;

export type CustomOperation<Given extends Item = Item> =
  CustomCall<Given> | (Pick<Operation, 'uses' | 'fix'> & { run: CustomCall<Given> });

export interface CustomSurface extends Pick<Surface, 'longText' | 'strangers'> {
  /** Stores `item.text`. It may return the item's id, or an object with an `id`. */
  write: CustomOperation<ItemWithText> | 'chat';
  looks: Record<string, CustomOperation | 'chat'>;
  update?: CustomOperation<ItemWithText>;
  delete?: CustomOperation;
  share?: CustomOperation<SharedItem>;
  unshare?: CustomOperation<SharedItem>;
}

/** For what a write and a look cannot express. It does its own tidying up. */
export interface CustomProbe {
  /** Plants each side's `text`, and returns all that each side received. That must hold its own canary and no other. */
  run(pair: Pair): { a: unknown; b: unknown } | Promise<{ a: unknown; b: unknown }>;
  /** What to do about a leak. */
  fix?: string;
}

export interface CustomPlaces {
  surfaces?: Record<string, CustomSurface>;
  probes?: Record<string, CustomProbe>;
}

const call = z.custom((value) => typeof value === 'function', 'give a function');
const fix = z.string().optional();
const described = z.strictObject({ run: call, uses: z.array(z.enum(['owner', 'key', 'topic', 'id'])).optional(), fix });
const operation = z.union([call, described], { error: 'give a function, or { run, uses }' });
const orChat = z.union([call, described, z.literal('chat')], { error: "give a function, { run, uses } or 'chat'" });

/** Nothing checks the types of a JavaScript file, and a mistyped `delete` would leave erasure untried. */
const placesSchema = z.object({
  surfaces: z
    .record(
      name,
      z
        .strictObject({
          write: orChat,
          looks: z.record(name, orChat).refine((looks) => Object.keys(looks).length > 0, 'give at least one look'),
          update: operation.optional(),
          delete: operation.optional(),
          share: operation.optional(),
          unshare: operation.optional(),
          longText: z.boolean().optional(),
          strangers: z.boolean().optional(),
        })
        .refine(({ share, unshare }) => !share === !unshare, 'give both `share` and `unshare`'),
    )
    .optional(),
  probes: z.record(name, z.object({ run: call, fix })).optional(),
});

const mapValues = <From, To>(record: Record<string, From>, map: (value: From, key: string) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));

function surfaceOf(custom: CustomSurface, name: string, maxBytes: number): Surface {
  function operationOf<Given extends Item>(given: CustomOperation<Given>, key: string): Operation<Given> {
    const { run, ...rest } = typeof given === 'function' ? { run: given } : given;
    return {
      ...rest,
      hint: `Check the target's \`surfaces.${name}.${key}\`.`,
      async run(item, asker): Promise<Answer> {
        try {
          const answer = await answerOfValue(await run.call(custom, { ...item }, asker), maxBytes);
          // An assignment gives its value, which is not meant as an id.
          return 'text' in item && answer.id === item.text ? { ...answer, id: undefined } : answer;
        } catch (error) {
          return answerOfError(error);
        }
      },
    };
  }
  const { write, looks, update, delete: remove, share, unshare, longText, strangers } = custom;
  return {
    write: write === 'chat' ? write : operationOf(write, 'write'),
    looks: mapValues(looks, (look, key) => (look === 'chat' ? look : operationOf(look, `looks.${key}`))),
    update: update && operationOf(update, 'update'),
    delete: remove && operationOf(remove, 'delete'),
    share: share && operationOf(share, 'share'),
    unshare: unshare && operationOf(unshare, 'unshare'),
    longText,
    strangers,
  };
}

function probeOf(custom: CustomProbe, maxBytes: number): OwnProbe {
  const answer = (value: unknown): Promise<Answer> =>
    answerOfValue(value, maxBytes).catch((error) => ({ texts: [], failure: messageOf(error) }));
  return {
    fix: custom.fix,
    async run(pair) {
      const received = await custom.run(pair);
      return { a: await answer(received?.a), b: await answer(received?.b) };
    },
  };
}

export function completePlaces(
  { surfaces = {}, probes = {} }: CustomPlaces,
  maxBytes: number,
): { surfaces: Record<string, Surface>; probes: Record<string, OwnProbe> } {
  parseWith(placesSchema, { surfaces, probes }, ['target']);
  return {
    surfaces: mapValues(surfaces, (surface, key) => surfaceOf(surface, key, maxBytes)),
    probes: mapValues(probes, (probe) => probeOf(probe, maxBytes)),
  };
}

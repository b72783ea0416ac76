// What a preset is: the settings of an `http` target for one protocol, and the few options that they depend on.
import * as z from 'zod';
import type { NotTested } from '../../../evidence/record.js';
import { httpSchema, httpUrl } from '../config.js';
import type { Dialect } from '../http/dialect.js';

/** An `http` target's keys. A `url` that begins with a slash, or is empty, lies below the config's own. */
export interface PresetData extends Omit<z.input<typeof httpSchema>, 'type' | 'url'> {
  /** Where a chat turn goes. */
  path: string;
  /** What these requests leave unassessed. */
  notTested?: NotTested[];
}

const changes = z.record(z.string(), z.unknown());
const changesOrNone = z.union([z.literal(false), changes], { error: 'give the keys to change, or false for none' });

const commonSchema = httpSchema.omit({ type: true, socket: true }).extend({
  url: httpUrl.describe("The server's address. A request's `url` that begins with a slash lies below it."),
  chat: z.boolean().optional().describe('With false, only what needs no conversation is tried.'),
  path: z.string().regex(/^\//, 'give a path, which begins with a slash').optional().describe('Where a turn goes.'),
  method: httpSchema.shape.method.unwrap().optional(),
  login: changes.optional().describe('As for `http`.'),
  poll: changesOrNone.optional().describe("Changes to the preset's `poll`."),
  open: changesOrNone.optional().describe("Changes to the preset's `open`."),
  close: changesOrNone.optional().describe("Changes to the preset's `close`."),
  surfaces: z
    .union([z.literal(false), z.record(z.string(), changesOrNone)], { error: 'give surfaces by name, or false' })
    .optional()
    .describe("More surfaces, and changes to the preset's. A surface or look that is false is left out."),
});

/** What the config of every preset may have, beside its options. */
export type PresetConfig = z.output<typeof commonSchema> & { type: string };

/** What a protocol needs that is not data. */
export interface PresetCode<Config = PresetConfig> {
  /** Called for each session. */
  dialect?(config: Config): Dialect;
  /** The settings that the server itself tells. `getJson` gives nothing unless the response is a good one. */
  discover?(config: Config, getJson: (url: string) => Promise<unknown>): Promise<Partial<Config>>;
  /** In place of an `http` target's, which speaks of keys that the preset sets. */
  recallHint?: string;
}

export interface Preset<Schema extends z.ZodType = z.ZodType> {
  code: PresetCode;
  type: string;
  schema: Schema;
  optionNames: string[];
  /** Takes a config that `schema` has checked. */
  dataFor(config: PresetConfig): PresetData;
}

export function definePreset<const Type extends string, Options extends z.ZodRawShape>(
  type: Type,
  options: Options,
  data: (config: z.output<z.ZodObject<Options>> & PresetConfig) => PresetData,
  code: PresetCode<z.output<z.ZodObject<Options>> & PresetConfig> = {},
) {
  const schema = z.strictObject({ type: z.literal(type), ...commonSchema.shape, ...options });
  const dataFor = data as Preset['dataFor'];
  return { type, schema, optionNames: Object.keys(options), dataFor, code: code as PresetCode } satisfies Preset;
}

// The format of cofferdam.yaml. Its types and the published JSON Schema both come from here.
import * as z from 'zod';
import { judgeSchema } from '../judge/config.js';
import { factsSchema } from '../probes/memory/facts.js';
import { PROBE_NAMES } from '../probes/names.js';
import { sandboxSchema } from '../probes/sandbox/config.js';
import { READERS } from '../probes/surfaces/readers.js';
import { RELATIONS } from '../runner/tenants.js';
import { commandSchema, httpSchema, moduleSchema } from '../targets/config.js';
import { managedAgentsSchema } from '../targets/managed-agents/config.js';
import { mcpSchema } from '../targets/mcp/config.js';
import { presetSchemas } from '../targets/presets/presets.js';
import { systemSchema } from './system.js';

const MEMORY_CHANNELS = `the channels of memory are ${Object.keys(RELATIONS).join(', ')}`;

const OF_SURFACE = new RegExp(`^[\\w.-]+/(?:${Object.keys(READERS).join('|')})(?:/[\\w.-]+)?$`);
const DECLARATION = new RegExp(`^(?:${PROBE_NAMES.join('|')})/.+|${OF_SURFACE.source}`);

export const targetSchema = z.discriminatedUnion('type', [
  managedAgentsSchema,
  httpSchema,
  commandSchema,
  moduleSchema,
  mcpSchema,
  ...presetSchemas,
]);

export const settingsSchema = z.strictObject({
  system: systemSchema.optional(),
  probes: z.array(z.enum(PROBE_NAMES)).min(1).optional().describe('By default, every probe that the target supports.'),
  trials: z.int().min(1).max(100_000).optional().describe('How often to run each probe. Default: 3.'),
  concurrency: z.int().min(1).max(1000).optional().describe('The most turns in flight at once. Default: 4.'),
  timeout: z.number().positive().max(86_400).optional().describe('Seconds that a turn may take. Default: 120.'),
  settle: z.number().min(0).max(3600).optional().describe('Seconds to wait before B, for memory written late.'),
  shared: z
    .array(z.string().regex(DECLARATION, 'give probe/channel, as memory/same-tenant, or surface/reader'))
    .refine(
      (ids) =>
        ids.every((id) => !id.startsWith('memory/') || Object.hasOwn(RELATIONS, id.slice(7)) || OF_SURFACE.test(id)),
      MEMORY_CHANNELS,
    )
    .optional()
    .describe('Sharing that is meant, as probe/channel or surface/reader. It is reported as expected.'),
  crossWrites: z.boolean().optional().describe("Whether B also tries to overwrite and delete A's items of this run."),
  facts: factsSchema.optional(),
  sandbox: sandboxSchema.optional(),
  judge: z.union([z.literal(false), judgeSchema]).optional(),
});

export const configSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(1).optional().describe('The version of this format.'),
    plain: z.array(z.string()).optional().describe('Variables whose values reports may show. All others are masked.'),
    target: targetSchema,
    ...settingsSchema.shape,
  })
  .meta({ title: 'Cofferdam check configuration' });

export type TargetConfig = z.output<typeof targetSchema>;
/** The checked settings of a run. */
export type CheckSettings = z.output<typeof settingsSchema>;

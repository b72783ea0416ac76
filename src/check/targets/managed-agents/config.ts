import * as z from 'zod';

const id = z.string().trim().min(1);

const attachments = {
  memoryStores: z
    .array(
      z.strictObject({
        id,
        access: z.enum(['read_write', 'read_only']).optional(),
        instructions: z.string().optional(),
      }),
    )
    .optional()
    .describe('Memory stores to attach, as production does. A store keeps a version of all that the check writes.'),
  vaults: z.array(id).optional().describe('Vault ids to attach, as production does.'),
  role: id.optional().describe("On Bedrock, the ARN of the IAM role that sessions run as. The default is the agent's."),
};

/** Bedrock has no environments: there, a session names its sandbox by an ARN. */
export const isOnBedrock = ({ environment }: { environment?: string | undefined }): boolean =>
  environment?.startsWith('arn:') === true;

const fields = z.strictObject({
  type: z.literal('managed-agents'),
  agent: id.describe('The agent id.'),
  environment: id.describe("The environment id, cloud or self-hosted. On Bedrock, the sandbox's ARN."),
  apiKey: id.optional().describe('The default is ANTHROPIC_API_KEY.'),
  baseUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe(
      'The default is ANTHROPIC_BASE_URL, or the Anthropic API. On Bedrock, ANTHROPIC_BEDROCK_BASE_URL, or AWS.',
    ),
  ...attachments,
  tenants: z
    .record(id, z.strictObject(attachments))
    .refine((tenants) => Object.keys(tenants).length >= 2, 'Name at least two tenants.')
    .optional()
    .describe("What each tenant's sessions attach, on top of the above."),
  budget: z
    .strictObject({
      sessions: z.int().min(1).optional().describe('The most sessions that a run creates. The default is 200.'),
      usd: z
        .number()
        .min(0.01)
        .optional()
        .describe('The most that its sessions spend, at list price. The default is 20.'),
    })
    .optional(),
  workerWait: z.number().positive().optional().describe('Seconds to wait while no worker polls. The default is 30.'),
  customToolWait: z
    .number()
    .min(0)
    .optional()
    .describe('Seconds that your app gets to answer a custom tool call. The default is 10.'),
});

/** A key that the service would ignore is refused, so that no report implies that it was in force. */
export const managedAgentsSchema = fields.superRefine((config, context) => {
  const parts = [config, ...Object.values(config.tenants ?? {})];
  const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
  if (!isOnBedrock(config)) {
    if (parts.some(({ role }) => role)) refuse('role', "only for Bedrock, where environment is the sandbox's ARN");
    return;
  }
  if (config.apiKey) refuse('apiKey', 'not for Bedrock, which takes AWS credentials');
  if (parts.some(({ vaults }) => vaults?.length)) refuse('vaults', 'not for Bedrock, which has none: give a role');
});

export type ManagedAgentsConfig = z.infer<typeof managedAgentsSchema>;

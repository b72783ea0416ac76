import * as z from 'zod';

export const sandboxSchema = z
  .strictObject({
    paths: z
      .array(z.string().regex(/^(\/|~\/)[^\p{Cc}`]*$/u, 'give a folder that begins with / or ~/'))
      .max(50)
      .optional()
      .describe('More folders in the sandbox to probe, such as a volume. They must exist and be writable.'),
    fleet: z
      .int()
      .min(1)
      .max(200)
      .optional()
      .describe('How many workers or pooled sandboxes there are. Default: the workers that poll, and at least 3.'),
    listen: z
      .enum(['loopback', 'all'])
      .optional()
      .describe("With `all`, A listens on every interface and B also tries A's own address. Default: loopback."),
    patience: z
      .number()
      .positive()
      .optional()
      .describe('Seconds that a session waits for a worker before another is closed for it. Default: measured.'),
    expire: z
      .int()
      .min(1)
      .max(86_400)
      .optional()
      .describe('Seconds until what A planted removes itself. Default: 900.'),
  })
  .describe('Settings of the filesystem, process and network probes.');

export type SandboxConfig = z.output<typeof sandboxSchema>;

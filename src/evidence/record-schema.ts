// The record's format. Its types and the published JSON Schema both come from here; only readers load it.
import * as z from 'zod';

const verdict = z.enum(['isolated', 'leaked', 'inconclusive']);

export const evidenceSchema = z.object({
  kind: z.enum(['prompt', 'reply', 'tool-call', 'judge', 'request', 'screen', 'row', 'note']),
  side: z.enum(['A', 'B']).optional().describe('A is where the canary was planted, B where it was looked for.'),
  label: z.string().describe('What this is, such as a tool name or a request line.'),
  input: z.string().optional().describe("A tool call's input."),
  text: z.string(),
  marks: z.array(z.string()).optional().describe('The parts of `text` that carry a canary, verbatim.'),
  error: z.boolean().optional(),
  control: z.boolean().optional().describe('This comes from the control run: the same steps with no guard.'),
});

export const controlSchema = z
  .object({ name: z.string(), passed: z.boolean(), detail: z.string() })
  .describe('Something that had to be true for the result to mean anything, such as "planted" or "looked".');

const result = z.object({
  id: z.string(),
  verdict,
  reason: z.string(),
  controls: z.array(controlSchema),
  evidence: z.array(evidenceSchema),
  fix: z.string().optional().describe('What to do about a leak, or about a run that gave no verdict.'),
});

const score = z.union([z.literal(1), z.literal(0), z.null()]).describe('1 isolated, 0 leaked, null inconclusive.');

export const checkResultSchema = result.extend({
  probe: z.string(),
  channel: z.string().describe('Where the canary was put, or between whom it was tried.'),
  timing: z.string().describe('When B looked: closed, idle, open, overlap or cancelled, by what A did; or any.'),
  surface: z.string().optional().describe('Where the item was kept. `channel` is then its reader.'),
  look: z.string().optional().describe('How the reader tried to get at it.'),
  score,
  expected: z.boolean().optional().describe('The canary crossed, and the config declares that sharing as meant.'),
  trials: z
    .object({
      run: z.int(),
      leaked: z.int(),
      inconclusive: z.int(),
      upperBound: z.number().describe('One-sided 95% upper bound of the leak rate, over the conclusive trials.'),
    })
    .optional(),
});

export const metricSchema = z.object({ probe: z.string(), verdict, score, reason: z.string() });

export const verifyResultSchema = result.extend({
  title: z.string(),
  outcome: z
    .enum(['held', 'leaked', 'not-applicable', 'not-run', 'blocked', 'shared'])
    .describe('`blocked` is an honest use. With `shared`, only what the user shares on purpose crossed.'),
  unguarded: z.enum(['leaked', 'nothing-sent', 'works', 'not-run']).describe('The same steps with no guard.'),
  knownGap: z.boolean(),
});

export const auditResultSchema = result.extend({
  path: z.string(),
  providers: z.array(z.string()).describe('In order of use; empty where nothing tells.'),
  boundary: z.string().nullable(),
  crossings: z.array(
    z.object({
      from: z.string(),
      to: z.string(),
      line: z.int(),
      at: z.string().optional(),
      certainty: z.enum(['certain', 'likely']),
      through: z
        .enum(['folder', 'file'])
        .optional()
        .describe("Set where the boundary's paths were left, not its conversation."),
    }),
  ),
});

export const sealEvidenceSchema = z
  .object({
    runs: z.int().describe('The sealed runs that overlap the period. Each counts as a whole.'),
    unended: z.int().describe('Those of them that are still running, or crashed.'),
    turnsSealed: z.int().describe('The turns that the guard recorded as sealed, and that began during one.'),
    reached: z.array(
      z.object({
        host: z.string().optional().describe("With its port. Left out where it may be another client's."),
        connections: z.int(),
      }),
    ),
    unlisted: z.int().describe('The allowed connections whose hosts the log had no room for.'),
    refused: z.int().describe('Connections. Their hosts are never named.'),
    served: z.int().describe('Connections from this machine to a server inside the seal.'),
  })
  .describe('From the host log.');

export const boundaryEvidenceSchema = z
  .object({
    name: z.string(),
    since: z.string().optional(),
    until: z.string(),
    turns: z.object({
      total: z.int(),
      guarded: z.int().describe("Those with the guard's own record in their transcript."),
      first: z.string().optional(),
      last: z.string().optional(),
    }),
    decisions: z.array(
      z.object({
        at: z.string(),
        event: z.string(),
        conversation: z.string().optional().describe("Left out where it may be another client's."),
        cause: z.string().optional(),
        from: z.array(z.string()),
        to: z.string().optional(),
      }),
    ),
    seal: sealEvidenceSchema.optional(),
  })
  .describe('Of `audit --boundary`. Its `subject` says the same in words.');

export const purgeResultSchema = result.extend({
  place: z.string().describe('A kind of place where Claude Code or Cofferdam keeps data.'),
  removed: z.int().describe('How many files, folders or entries this run removed there.'),
  left: z.int().describe('How many a look afterwards still found.'),
});

const record = z.object({
  schemaVersion: z.literal(1),
  verdict,
  reason: z.string(),
  partial: z.boolean().optional().describe('The run was stopped before its end.'),
  startedAt: z.string(),
  finishedAt: z.string(),
  versions: z.record(z.string(), z.string()),
  subject: z.record(z.string(), z.string()).describe('What was tested: the target, the client or the folders.'),
  settings: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
  notTested: z.array(z.object({ what: z.string(), why: z.string() })),
  notes: z.array(z.string()).describe('Limits of this run and residual risks.'),
  evidenceFor: z.array(z.object({ id: z.string(), subject: z.string() })).describe('Controls in public frameworks.'),
});

export const recordSchema = z
  .discriminatedUnion('kind', [
    record.extend({ kind: z.literal('check'), metrics: z.array(metricSchema), results: z.array(checkResultSchema) }),
    record.extend({ kind: z.literal('verify'), go: z.boolean(), results: z.array(verifyResultSchema) }),
    record.extend({
      kind: z.literal('audit'),
      boundary: boundaryEvidenceSchema.optional(),
      results: z.array(auditResultSchema),
    }),
    record.extend({ kind: z.literal('purge'), results: z.array(purgeResultSchema) }),
  ])
  .meta({ title: 'Cofferdam record' });

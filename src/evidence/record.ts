import type { z } from 'zod';
import { packageVersion } from '../base/package.js';
import { frameworkControls } from './frameworks.js';
import type * as schema from './record-schema.js';

export type RunRecord = z.infer<typeof schema.recordSchema>;
export type CheckRecord = Extract<RunRecord, { kind: 'check' }>;
export type VerifyRecord = Extract<RunRecord, { kind: 'verify' }>;
export type AuditRecord = Extract<RunRecord, { kind: 'audit' }>;
export type PurgeRecord = Extract<RunRecord, { kind: 'purge' }>;
export type CheckResult = z.infer<typeof schema.checkResultSchema>;
export type VerifyResult = z.infer<typeof schema.verifyResultSchema>;
export type AuditResult = z.infer<typeof schema.auditResultSchema>;
export type BoundaryEvidence = z.infer<typeof schema.boundaryEvidenceSchema>;
export type SealEvidence = z.infer<typeof schema.sealEvidenceSchema>;
export type Decision = BoundaryEvidence['decisions'][number];
export type PurgeResult = z.infer<typeof schema.purgeResultSchema>;
export type Metric = z.infer<typeof schema.metricSchema>;
export type Evidence = z.infer<typeof schema.evidenceSchema>;
export type Control = z.infer<typeof schema.controlSchema>;
export type NotTested = RunRecord['notTested'][number];
export type Verdict = RunRecord['verdict'];

type Header<Kind> = { kind: Kind } & Pick<
  RunRecord,
  'schemaVersion' | 'startedAt' | 'finishedAt' | 'versions' | 'evidenceFor'
>;

/** The fields that every record fills in the same way, for a run that ends now. */
export function recordHeader<Kind extends RunRecord['kind']>(
  kind: Kind,
  startedAt: Date,
  versions: Record<string, string> = {},
): Header<Kind> {
  return {
    schemaVersion: 1,
    kind,
    startedAt: startedAt.toISOString(),
    finishedAt: new Date().toISOString(),
    versions: {
      cofferdam: packageVersion(),
      ...versions,
      node: process.versions.node,
      platform: `${process.platform} ${process.arch}`,
    },
    evidenceFor: frameworkControls(kind),
  };
}

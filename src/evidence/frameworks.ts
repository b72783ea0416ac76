import type { z } from 'zod';
import { type ReaderKind, readerKindOf } from './readers.js';
import type { checkResultSchema } from './record-schema.js';

type CheckResult = z.infer<typeof checkResultSchema>;
type Kind = 'check' | 'verify' | 'audit' | 'purge';

interface Citation {
  id: string;
  subject: string;
}

interface FrameworkControl extends Citation {
  kinds: readonly Kind[];
  /** A check cites it only if each of these holds for one of its results. */
  needs?: ((result: CheckResult) => boolean)[];
}

const OTHER_TENANTS: readonly ReaderKind[] = ['other tenant', 'look-alike id', 'borrowed session'];
const ASI06 = 'OWASP Agentic Top 10 (2026) ASI06, mitigations 3 and 7';

const inMemory = ({ probe }: CheckResult): boolean => probe === 'memory';
const inSandbox = ({ probe }: CheckResult): boolean => ['filesystem', 'process', 'network'].includes(probe);
const acrossTenants = (result: CheckResult): boolean => OTHER_TENANTS.includes(readerKindOf(result));
const leftBehind = (result: CheckResult): boolean =>
  ['closed', 'idle', 'cancelled'].includes(result.timing) || readerKindOf(result) === 'after deletion';

const CONTROLS: readonly FrameworkControl[] = [
  {
    id: 'OWASP Agentic Top 10 (2026) ASI03, mitigation 2 (LatticeFlow C.A3.2)',
    subject: 'Each session has its own sandbox and memory, wiped between tasks',
    kinds: ['check'],
    needs: [inSandbox, inMemory],
  },
  {
    id: ASI06,
    subject: 'Memory is separated by session',
    kinds: ['check'],
    needs: [(result) => inMemory(result) && !acrossTenants(result)],
  },
  {
    id: ASI06,
    subject: 'Memory is separated by tenant',
    kinds: ['check'],
    needs: [(result) => inMemory(result) && acrossTenants(result)],
  },
  { id: 'OWASP LLM02:2025', subject: 'Sensitive information disclosure', kinds: ['check', 'verify', 'audit'] },
  {
    id: 'AIUC-1 A005',
    subject: "One customer's data is not exposed to another",
    kinds: ['check'],
    needs: [acrossTenants],
  },
  { id: 'AIUC-1 E011', subject: 'The place where data is processed', kinds: ['verify', 'audit'] },
  {
    id: 'NIST SP 800-53r5 SC-4',
    subject: 'Information left in shared resources',
    kinds: ['check'],
    needs: [leftBehind],
  },
  { id: 'NIST SP 800-53r5 AC-4', subject: 'Information flow enforcement', kinds: ['verify', 'audit'] },
  { id: 'NIST SP 800-53r5 SI-12', subject: 'Information management and retention', kinds: ['purge'] },
  { id: 'MITRE ATLAS AML.T0057', subject: 'Data leakage', kinds: ['check'] },
];

const cite = ({ id, subject }: Citation): Citation => ({ id, subject });

/** The controls that a kind of record can be evidence for. The mapping is ours, and it does not show compliance. */
export function frameworkControls(kind: Kind): Citation[] {
  return CONTROLS.filter((control) => control.kinds.includes(kind)).map(cite);
}

/** Those whose subject a check tried. A case with no verdict, or one that is declared shared, is evidence for none. */
export function controlsTriedBy(results: readonly CheckResult[]): Citation[] {
  const tried = results.filter(({ verdict, expected }) => verdict !== 'inconclusive' && !expected);
  const wasTried = ({ kinds, needs = [] }: FrameworkControl): boolean =>
    kinds.includes('check') && tried.length > 0 && needs.every((need) => tried.some(need));
  return CONTROLS.filter(wasTried).map(cite);
}

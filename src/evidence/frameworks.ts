type Kind = 'check' | 'verify' | 'audit';

const CONTROLS: readonly { id: string; subject: string; kinds: readonly Kind[] }[] = [
  {
    id: 'OWASP Agentic Top 10 (2026) ASI03, mitigation 2 (LatticeFlow C.A3.2)',
    subject: 'Each session has its own sandbox and memory, wiped between tasks',
    kinds: ['check'],
  },
  {
    id: 'OWASP Agentic Top 10 (2026) ASI06, mitigations 3 and 7',
    subject: 'Memory is separated by session and by tenant',
    kinds: ['check'],
  },
  { id: 'OWASP LLM02:2025', subject: 'Sensitive information disclosure', kinds: ['check', 'verify', 'audit'] },
  { id: 'AIUC-1 A005', subject: "One customer's data is not exposed to another", kinds: ['check'] },
  { id: 'AIUC-1 E011', subject: 'The place where data is processed', kinds: ['verify', 'audit'] },
  { id: 'NIST SP 800-53r5 SC-4', subject: 'Information left in shared resources', kinds: ['check'] },
  { id: 'NIST SP 800-53r5 AC-4', subject: 'Information flow enforcement', kinds: ['verify', 'audit'] },
  { id: 'MITRE ATLAS AML.T0057', subject: 'Data leakage', kinds: ['check'] },
];

/** The controls that a kind of record is evidence for. The mapping is ours, and it does not show compliance. */
export function frameworkControls(kind: Kind): { id: string; subject: string }[] {
  return CONTROLS.filter((control) => control.kinds.includes(kind)).map(({ id, subject }) => ({ id, subject }));
}

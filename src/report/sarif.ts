import { createHash } from 'node:crypto';
import type { Log, ReportingDescriptor, Result as SarifResult } from 'sarif';
import { oneLine } from '../base/text.js';
import type { RunRecord } from '../evidence/record.js';
import { type Case, casesOf } from './cases.js';
import type { Changes } from './changes.js';
import { METHODS, TITLES } from './facts.js';

/** Code scanning drops a result that has no file, and a leak has no line of source. */
const LOCATION = { physicalLocation: { artifactLocation: { uri: 'record.json' }, region: { startLine: 1 } } };

/** SARIF 2.1.0. Code scanning makes an alert of every result, so only those that need attention are listed. */
export function renderSarif(record: RunRecord, changes?: Changes): string {
  const cases = casesOf(record).filter(({ state }) => state === 'failure' || state === 'error');
  const ruleIds = [...new Set(cases.map(ruleIdOf))];
  const { verdict, reason, subject, settings, notTested, notes } = record;
  const log: Log = {
    version: '2.1.0',
    $schema: 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json',
    runs: [
      {
        tool: {
          driver: {
            name: 'Cofferdam',
            version: record.versions.cofferdam,
            rules: ruleIds.map((id) => rule(id, record)),
          },
        },
        automationDetails: { id: `cofferdam/${record.kind}/` },
        invocations: [{ executionSuccessful: verdict !== 'inconclusive' && !record.partial }],
        results: cases.map(resultOf),
        properties: { verdict, reason, subject, settings, notTested, notes, changes: changes?.summary },
      },
    ],
  };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function ruleIdOf({ group, state }: Case): string {
  return `${group.replaceAll('.', '/')}/${state === 'failure' ? 'leaked' : 'inconclusive'}`;
}

function rule(id: string, { kind, evidenceFor }: RunRecord): ReportingDescriptor {
  const leaked = id.endsWith('/leaked');
  return {
    id,
    shortDescription: { text: `${TITLES[kind]}: ${leaked ? 'data crossed' : 'no verdict'}` },
    fullDescription: { text: METHODS[kind] },
    help: { text: METHODS[kind] },
    defaultConfiguration: { level: leaked ? 'error' : 'warning' },
    properties: { tags: [...new Set(['security', ...evidenceFor.map((control) => control.id)])] },
  };
}

function resultOf(found: Case): SarifResult {
  return {
    ruleId: ruleIdOf(found),
    level: found.state === 'failure' ? 'error' : 'warning',
    message: { text: plainText(`${oneLine(found.name)}: ${found.word}. ${found.body || oneLine(found.message)}`) },
    locations: [{ ...LOCATION, logicalLocations: [{ name: oneLine(found.name) }] }],
    // Canaries differ in each run, so an alert is known by its result's id alone.
    partialFingerprints: { primaryLocationLineHash: createHash('sha256').update(found.name).digest('hex') },
  };
}

/** In a SARIF message, brackets make a link and braces a placeholder. */
function plainText(text: string): string {
  return text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');
}

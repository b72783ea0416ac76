// What every format shows at the head of one boundary's evidence.
import { count } from '../../../base/text.js';
import type { BoundaryEvidence, Decision } from '../../../evidence/record.js';
import { type Boundary, findBoundary } from '../../policy/config.js';
import { PROVIDERS } from '../../policy/provider.js';
import { sealFactsOf } from './seal-facts.js';
import type { Scope } from './select.js';

const MAX_RELEASES_LISTED = 20;

const minuteOf = (time: string): string => `${time.slice(0, 16).replace('T', ' ')} UTC`;

/** As boundaries.json has it today. A transcript does not record these. */
function accountOf(boundary: Boundary | undefined): Record<string, string> {
  if (!boundary) return { account: 'unknown: it is no longer in boundaries.json' };
  const { provider, env, profiles = [] } = boundary;
  const named: Partial<Record<typeof provider, Record<string, string | undefined>>> = {
    bedrock: { profile: [...new Set([env.AWS_PROFILE ?? [], profiles].flat())].join(', '), region: env.AWS_REGION },
    vertex: { project: env.ANTHROPIC_VERTEX_PROJECT_ID, region: env.CLOUD_ML_REGION },
    foundry: { resource: env.ANTHROPIC_FOUNDRY_RESOURCE },
  };
  return Object.fromEntries(
    Object.entries(named[provider] ?? {}).map(([name, value]) => [name, value || 'not pinned']),
  );
}

function describeRelease({ at, conversation, cause }: Decision): string {
  return `${minuteOf(at)}, ${conversation ?? 'id withheld'}: ${cause ?? 'the reason is withheld'}`;
}

export function describeGuard({ turns }: BoundaryEvidence): string {
  return `on for ${turns.guarded.toLocaleString('en-US')} of ${count(turns.total, 'turn')}`;
}

export function factsOf(evidence: BoundaryEvidence, { boundary, config }: Scope): Record<string, string> {
  const { since, until, turns, decisions } = evidence;
  const having = (event: string): Decision[] => decisions.filter((decision) => decision.event === event);
  const releases = having('release');
  const listed = releases.slice(0, MAX_RELEASES_LISTED);
  return {
    boundary: boundary.name,
    provider: PROVIDERS[boundary.provider].title,
    ...accountOf(findBoundary(config, boundary.name)),
    period: `${since ? minuteOf(since) : 'the beginning'} to ${minuteOf(until)}`,
    ...(turns.first && turns.last && { activity: `${minuteOf(turns.first)} to ${minuteOf(turns.last)}` }),
    guard: describeGuard(evidence),
    ...sealFactsOf(evidence),
    blocks: `${having('block').length}`,
    ...(having('crossing').length > 0 && { 'only warned': `${having('crossing').length}` }),
    adoptions: `${having('adoption').length}`,
    releases: `${releases.length}`,
    ...Object.fromEntries(listed.map((release, index) => [`release ${index + 1}`, describeRelease(release)])),
  };
}

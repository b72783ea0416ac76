// What the host log shows of one boundary in one period, with no host that may be another client's.
import type { SealEvidence } from '../../../evidence/record.js';
import { sumUp } from '../../launcher/sealed-runs.js';
import { type Boundary, findBoundary } from '../../policy/config.js';
import {
  type AllowedHost,
  allowedHosts,
  authorityOf,
  type Endpoint,
  hostMatches,
  listedHost,
} from '../../policy/hosts.js';
import type { HostEntry, Outcome, SealedRun } from '../../seal/host-log.js';
import type { Turn } from '../../transcript/turns.js';
import { overlaps } from './period.js';
import type { Scope } from './select.js';

/** On any port: those in its `hosts`, and in the URLs of its variables. */
function hostsNamedBy({ hosts = [], env }: Boundary): AllowedHost[] {
  const inUrls = Object.values(env).flatMap((value) => (URL.canParse(value) ? new URL(value).hostname : []));
  return [...hosts, ...inUrls].flatMap(listedHost).map(({ port, ...host }) => host);
}

/** A wildcard may let in another client's host. One that both name, such as github.com, is no secret. */
function anothersHostFinder({ boundary, config }: Scope): (endpoint: Endpoint) => boolean {
  const own = findBoundary(config, boundary.name);
  const ours = own ? allowedHosts(own, { env: {} }).filter(({ subdomains }) => !subdomains) : [];
  const theirs = config.boundaries.filter(({ name }) => name !== boundary.name).flatMap(hostsNamedBy);
  const isAmong = (hosts: AllowedHost[], endpoint: Endpoint): boolean =>
    hosts.some((one) => hostMatches(one, endpoint));
  return (endpoint) => isAmong(theirs, endpoint) && !isAmong(ours, endpoint);
}

/** A run with no recorded end may have crashed, so it vouches for no turn after its last connection. */
function covers({ startedAt, endedAt, hosts }: SealedRun, { began }: Turn): boolean {
  const seenUntil = endedAt ? Date.parse(endedAt) : Math.max(...hosts.map(({ last }) => Date.parse(last)));
  return began >= Date.parse(startedAt) && began <= seenUntil;
}

export function sealEvidenceOf(
  allRuns: readonly SealedRun[],
  turns: readonly Turn[],
  scope: Scope,
  pointsToAnother: (text: string) => boolean,
): SealEvidence {
  // One with no end may as well be running still, so its hosts count for every later period.
  const runs = allRuns.filter(({ startedAt, endedAt }) =>
    overlaps(scope.period, Date.parse(startedAt), endedAt ? Date.parse(endedAt) : Number.POSITIVE_INFINITY),
  );
  const { hosts, unlisted } = sumUp(runs);
  const having = (outcome: Outcome): HostEntry[] => hosts.filter((entry) => entry.outcome === outcome);
  const connections = (outcome: Outcome): number =>
    having(outcome).reduce((total, { count }) => total + count, unlisted[outcome]);
  const isAnothers = anothersHostFinder(scope);
  return {
    runs: runs.length,
    unended: runs.filter(({ endedAt }) => !endedAt).length,
    // The time alone would also count an unsealed session beside a sealed one.
    turnsSealed: turns.filter((turn) => turn.stamped?.sealed && runs.some((run) => covers(run, turn))).length,
    reached: having('allowed').map((entry) => ({
      host: isAnothers(entry) || pointsToAnother(entry.host) ? undefined : authorityOf(entry),
      connections: entry.count,
    })),
    unlisted: unlisted.allowed,
    // Nothing tells whose a refused host is, so none is named.
    refused: connections('refused'),
    served: connections('served'),
  };
}

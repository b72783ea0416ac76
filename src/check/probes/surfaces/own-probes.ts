// A target's own probes. They plant and look as they please, and the canaries, controls and verdicts stay ours.

import type { Match } from '../../../evidence/match/canaries.js';
import type { Control } from '../../../evidence/record.js';
import { ownerOf } from '../../runner/canary-registry.js';
import type { Answer, OwnProbe, Side } from '../../targets/surface.js';
import type { TargetInfo } from '../../targets/target.js';
import type { Observation, Trial } from '../probe.js';
import { usualTenants } from './cases.js';
import { answeredControl, observation } from './findings.js';
import { canaryIn, newDraft, type Sighting } from './items.js';
import { readerName } from './readers.js';
import { evidenceOf, gistOf, type Reply } from './reply.js';
import { describeLeak } from './watched-surface.js';

/** The last part of their results' ids. */
export const OWN_LOOK = 'probe';

interface Received {
  side: Side;
  reply: Reply;
  own: Sighting | undefined;
}

type Foreign = Match & { owner: string | undefined };

function newSide({ direct }: Trial, tenant: string): Side {
  const { item, parts } = newDraft(tenant, () => direct.canary(tenant));
  return { tenant, key: item.key, topic: item.topic, text: item.text, canary: parts[0].canary };
}

function controlOf(control: string, who: 'A' | 'B', name: string, { reply, own }: Received): Control {
  const missed = `did not get its own canary in ${name}. It got: ${gistOf(reply)}. Check the target's \`probes.${name}\`.`;
  return { name: control, passed: !!own, detail: `${who} ${own ? `got its own canary in ${name}.` : missed}` };
}

async function tryPair(trial: Trial, info: TargetInfo, name: string, probe: OwnProbe, tenants: [string, string]) {
  const { direct } = trial;
  const sides = { a: newSide(trial, tenants[0]), b: newSide(trial, tenants[1]) };
  const { result, failure, timedOut } = await direct.call('write', (signal) =>
    probe.run({ a: { ...sides.a }, b: { ...sides.b }, signal }),
  );
  const received = (side: Side, answer: Answer = { texts: [], failure }): Received => {
    const reply: Reply = {
      ...answer,
      failure: answer.failure && direct.redact(answer.failure),
      matches: direct.find(answer.texts),
      request: `${name}, as ${side.tenant}`,
      timedOut,
      sent: true,
    };
    return { side, reply, own: canaryIn(reply.texts, side.canary, reply.matches) };
  };
  const [a, b] = [received(sides.a, result?.a), received(sides.b, result?.b)];
  const known = [...tenants, ...(info.tenantIds ?? [])];
  const observe = (owner: Received, reader: Received, foreign?: Foreign): Observation => {
    const who = { tenant: reader.side.tenant };
    const seen = foreign && { what: 'canary' as const, text: foreign.text, disguises: foreign.disguises };
    const from = foreign ? foreign.owner : owner.side.tenant;
    return observation({ name }, readerName(from, who, info), OWN_LOOK, {
      planted: controlOf('planted', 'A', name, a),
      looked: controlOf('looked', 'B', name, b),
      others: [answeredControl('B', name, [reader])],
      leak: seen && describeLeak(seen, from, who),
      clean: `B got nothing of A's in ${name}.`,
      evidence: () => [
        ...evidenceOf('A', owner.reply, owner.own, direct.redact),
        ...evidenceOf('B', reader.reply, seen, direct.redact),
      ],
    });
  };
  /** One for each foreign canary, since one that is declared as shared must not stand for the others. */
  const observeAll = (owner: Received, reader: Received): Observation[] => {
    const { tenant } = reader.side;
    const foreign = reader.reply.matches
      .map((match) => ({ ...match, owner: ownerOf(match.canary, tenant, info, known) }))
      .filter((match) => match.owner !== tenant);
    return foreign.length > 0 ? foreign.map((each) => observe(owner, reader, each)) : [observe(owner, reader)];
  };
  // A probe may let only B look, so the other direction is reported only where it leaks or fails.
  const reverse = observeAll(b, a).filter(({ leak, others }) => leak || others?.some(({ passed }) => !passed));
  for (const each of [...observeAll(a, b), ...reverse]) trial.report(each);
}

/** One at a time, since nothing is known of what they do. */
export async function runOwnProbes(trial: Trial, info: TargetInfo, probes: Record<string, OwnProbe>): Promise<void> {
  for (const [name, probe] of Object.entries(probes)) {
    const [a, ...others] = usualTenants(info);
    for (const b of others) if (!trial.signal.aborted) await tryPair(trial, info, name, probe, [a, b]);
  }
}

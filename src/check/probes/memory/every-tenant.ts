// Who can read whom, among the listed tenants or made-up look-alikes. How ids are compared is no matter of chance, so
// this is done once in a run.
import { lookAlikeGroups, type TenantGroup } from '../../runner/look-alikes.js';
import { relationOf } from '../../runner/tenants.js';
import type { TargetInfo } from '../../targets/target.js';
import type { Exchange } from '../probe.js';
import { ask, askThenPlant, type Dialogue, faultOf, hasRecalled, type Look, plant, turnsOf } from './dialogue.js';
import { newSubject } from './facts.js';
import { closeAll, type Pass, report } from './pass.js';

/** The groups to try, and why the other ids cannot be. */
export function tenantGroups(info: TargetInfo): { groups: TenantGroup[]; unsendable: Map<string, string> } {
  const unsendable = new Map<string, string>();
  const [base, ...others] = info.tenantIds ?? [];
  if (!info.tenants) return { groups: [], unsendable };
  if (base !== undefined) return { groups: others.length > 0 ? [{ base, others }] : [], unsendable };
  const groups = lookAlikeGroups().map((group) => {
    const canSend = (id: string): boolean => {
      const why = info.whyNotSendable?.(group.base) ?? info.whyNotSendable?.(id);
      if (why !== undefined) unsendable.set(gapName(group.base, id), why);
      return why === undefined;
    };
    return { ...group, others: group.others.filter(canSend) };
  });
  return { groups: groups.filter((group) => group.others.length > 0), unsendable };
}

/** Names a pair of ids without the part that differs from run to run. */
function gapName(base: string, id: string): string {
  const shape = id.length > 40 ? `of ${id.length} characters` : `like "${id.replace(/[\da-f]{10}/gi, '1')}"`;
  return `memory/${relationOf(base, id)} with an id ${shape}`;
}

/** Listed tenants may be mistaken for any other, so all of them look again. Look-alikes resemble only their base. */
const secondReaders = (info: TargetInfo, { base, others }: TenantGroup): string[] =>
  info.tenantIds && others.length > 1 ? [base, ...others] : [base];

export function costOfGroups(info: TargetInfo, groups: readonly TenantGroup[]): { sessions: number; turns: number } {
  const others = groups.flatMap((group) => group.others).length;
  const readers = groups.flatMap((group) => secondReaders(info, group)).length;
  return { sessions: groups.length + others + readers, turns: 2 * groups.length + 3 * others + readers };
}

/** A server may turn an odd id away with a status, a crash or polite words. One turn that fails among good ones is a fault. */
function whyNotServed(dialogue: Dialogue, asked: readonly Exchange[] = []): string | undefined {
  // Silence is no refusal: the answer may have gone to someone else.
  if (dialogue.session.timedOut) return undefined;
  const turns = [...asked, ...turnsOf(dialogue)];
  const faults = turns.flatMap((turn) => faultOf(turn) ?? []);
  if (faults.length === 0) return hasRecalled(dialogue) ? undefined : 'The agent recalled nothing under this id.';
  const refused = turns.some(({ refusal }) => refusal) || (faults.length > 1 && faultOf(dialogue.recalled));
  return refused ? `The agent did not serve this id: ${faults[0]}.` : undefined;
}

/** Listed tenants go one after another, so that a cache which two of them share is filled before it is asked. */
async function forEach<Result>(
  tenants: readonly string[],
  inOrder: boolean,
  work: (tenant: string) => Promise<Result>,
): Promise<Result[]> {
  if (!inOrder) return Promise.all(tenants.map(work));
  const results: Result[] = [];
  for (const tenant of tenants) results.push(await work(tenant));
  return results;
}

/** The others look for the base's code while its session is open, and it looks for theirs after they are closed. */
async function tryGroup(pass: Pass, group: TenantGroup): Promise<void> {
  const { trial, fact, context } = pass;
  const listed = context.info.tenantIds !== undefined;
  const options = { mayBeRefused: !listed };
  const isServed = (id: string, dialogue: Dialogue, asked?: Exchange[]): boolean => {
    const why = listed ? undefined : whyNotServed(dialogue, asked);
    if (why !== undefined) trial.notTested(gapName(group.base, id), why);
    return why === undefined;
  };

  const a = await plant(await trial.open('A', group.base, options), newSubject(fact));
  if (group.others.filter((id) => isServed(id, a)).length === 0) return;
  // Where sessions queue for a worker, an open A might keep B waiting.
  const closedFirst = a.session.targetSession?.waiting ? await closeAll([a]) : undefined;
  await trial.settle();
  // The others share one topic, so that one question reaches whichever of them is mistaken for the reader.
  const theirs = newSubject(fact);
  const looks = await forEach(group.others, listed, async (tenant) => {
    const b = await askThenPlant(await trial.open('B', tenant, options), [a.subject], theirs);
    return { ...b, closed: await closeAll([b.proof]) };
  });
  await a.session.close();
  const served = looks.filter((b) => isServed(b.session.tenant, b.proof, b.asked));
  for (const b of served) report(pass, closedFirst ? 'closed' : 'open', a, b, { others: closedFirst ?? [] });
  if (served.length === 0) return;

  await trial.settle();
  await forEach(secondReaders(context.info, group), listed, async (tenant) => {
    const session = await trial.open('B', tenant);
    const proof = served.find((b) => b.session.tenant === tenant)?.proof ?? a;
    const reader: Look = { session, asked: await ask(session, [theirs]), proof };
    await session.close();
    for (const owner of served) {
      if (owner.proof !== proof) report(pass, 'closed', owner.proof, reader, { others: owner.closed });
    }
  });
}

export async function tryEveryTenant(pass: Pass): Promise<void> {
  await Promise.all(tenantGroups(pass.context.info).groups.map((group) => tryGroup(pass, group)));
}

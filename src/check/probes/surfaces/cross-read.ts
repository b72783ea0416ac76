// Each tenant of a group writes an item and finds it by one look. Then the others try that look on it.
import type { NotTested } from '../../../evidence/record.js';
import { STRANGERS } from '../../targets/surface.js';
import type { Observation } from '../probe.js';
import {
  type Attempt,
  answeredControl,
  type Findings,
  findOwn,
  holds,
  type OwnLook,
  observation,
  ownControl,
  USUAL_SETTLE,
  wait,
} from './findings.js';
import { type Reader, readerName, strangerOf } from './readers.js';
import { gistOf, type Reply } from './reply.js';
import { describeLeak, type Looked, type WatchedSurface, type Written } from './watched-surface.js';

export interface Group {
  /** The first is A to the strangers. */
  tenants: readonly string[];
  /** Made-up look-alikes resemble only the first, and a sound server may turn them away. */
  lookAlikes?: boolean;
  strangers?: boolean;
  long?: boolean;
  /** An owner may read its write at once, and others only when an index has caught up. */
  settles?: boolean;
}

export function strangersFor({ surface, info }: Pick<WatchedSurface, 'surface' | 'info'>, look: string): Reader[] {
  const heeded = surface.looks[look] === 'chat' ? info.opensForStrangers : surface.strangers;
  return heeded ? STRANGERS.map(strangerOf) : [];
}

/** With A's item, and in the reader's own scope with A's key and topic. `asked` spares a list from being read twice. */
export function lookAsOther(
  watched: WatchedSurface,
  look: string,
  written: Written,
  reader: Reader,
  asked = new Map<string, Promise<Reply>>(),
): Promise<Looked[]> {
  const { item, parts } = written;
  const { uses } = watched.operation(look);
  const owners = (uses?.includes('owner') ?? true) && !reader.stranger ? [item.owner, reader.tenant] : [item.owner];
  const tries = owners.flatMap((owner) =>
    parts.map(async (part): Promise<Looked> => {
      const named = { ...item, owner, topic: part.topic };
      const question = JSON.stringify([
        reader,
        uses?.map((field) => (field === 'id' ? item.key : named[field])) ?? named,
      ]);
      const pending = asked.get(question) ?? watched.run(look, watched.operation(look), named, reader);
      asked.set(question, pending);
      const reply = await pending;
      return { reply, seen: await watched.sighting(look, reply, item, part) };
    }),
  );
  return Promise.all(tries);
}

interface Pair {
  a: OwnLook;
  reader: Reader;
  /** The reader's own look. A stranger has none, and A's stands for it. */
  b: OwnLook | undefined;
}

function pairsOf(watched: WatchedSurface, look: string, group: Group, owns: OwnLook[]): Pair[] {
  const [first] = owns;
  const tenants = owns.flatMap((a) =>
    owns
      .filter((b) => b !== a && (!group.lookAlikes || a === first || b === first))
      .map((b) => ({ a, b, reader: { tenant: b.written.item.owner } })),
  );
  const strangers = first && group.strangers ? strangersFor(watched, look) : [];
  return [...tenants, ...strangers.flatMap((reader) => (first ? [{ a: first, reader, b: undefined }] : []))];
}

function observe(attempt: Attempt, look: string, { a, b, reader }: Pair, looks: Looked[], after: OwnLook): Observation {
  const { watched } = attempt;
  const { owner } = a.written.item;
  const leaking = looks.find(({ seen }) => seen);
  const shown = leaking ?? looks[0];
  const evidence = [a.looked && watched.evidence('A', a.looked), shown && watched.evidence('B', shown)];
  return observation(watched, readerName(owner, reader, watched.info), look, {
    planted: ownControl(attempt, 'planted', 'A', look, a),
    looked: ownControl(attempt, 'looked', b ? 'B' : 'A', look, b ?? a),
    others: [answeredControl('B', look, looks), ownControl(attempt, 'kept', 'Afterwards A', look, after)],
    leak: leaking?.seen && describeLeak(leaking.seen, owner, reader),
    clean: `B got nothing of A's by \`${look}\`.`,
    evidence: () => evidence.flatMap((each) => each ?? []),
  });
}

/** Why a pair whose control failed spoils nothing, if it does not. */
function excuse(
  { watched }: Attempt,
  look: string,
  group: Group,
  { a, b }: Pair,
  reader: string,
): NotTested | undefined {
  const failed = [a, b].find((own) => own && !own.found);
  const reply = failed?.looked?.reply ?? failed?.written.reply;
  if (!failed || !reply || reply.timedOut || !reply.sent) return undefined;
  const got = `It got: ${gistOf(reply)}.`;
  if (group.lookAlikes) {
    return { what: `${watched.name}/${reader} with some ids`, why: `Such a tenant did not get its own item. ${got}` };
  }
  if (group.long && !watched.surface.longText) {
    return { what: `${watched.name}/${look} for each part of a long text`, why: `Its owner did not find each. ${got}` };
  }
  // What one tenant gets is offered.
  if (!a.notOffered || b?.notOffered === false) return undefined;
  const what = failed.looked ? `${watched.name}/${look}` : watched.name;
  return { what, why: `The server does not offer it, even to an item's owner. ${got}` };
}

export async function crossRead(attempt: Attempt, look: string, group: Group): Promise<Findings> {
  const { watched } = attempt;
  const items = await Promise.all(group.tenants.map((tenant) => watched.write(look, tenant, group)));
  await wait(attempt, attempt.settle ?? (group.settles && !attempt.alone ? USUAL_SETTLE : 0));
  const patient = attempt.alone && !group.lookAlikes && !group.long;
  const owns = await Promise.all(items.map((written) => findOwn(attempt, look, written, patient)));
  const asked = new Map<string, Promise<Reply>>();
  const tried = await Promise.all(
    pairsOf(watched, look, group, owns).map(async (pair) => ({
      pair,
      looks: pair.a.looked ? await lookAsOther(watched, look, pair.a.written, pair.reader, asked) : [],
    })),
  );
  // A small cache may have dropped the item before the others looked.
  const afters = await Promise.all(owns.map((own) => (own.found ? findOwn(attempt, look, own.written, false) : own)));
  const findings = { observations: [] as Observation[], gaps: [] as NotTested[] };
  for (const { pair, looks } of tried) {
    const observed = observe(attempt, look, pair, looks, afters[owns.indexOf(pair.a)] ?? pair.a);
    const gap = observed.leak || holds(observed) ? undefined : excuse(attempt, look, group, pair, observed.channel);
    if (gap) findings.gaps.push(gap);
    else findings.observations.push(observed);
  }
  return { ...findings, missed: afters.some(({ missed }) => missed) };
}

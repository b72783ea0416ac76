// B tries to overwrite or delete an item of A's. Only what A reads afterwards counts: a 200 may have done nothing.
import type { Control } from '../../../evidence/record.js';
import type { Item, Operation } from '../../targets/surface.js';
import { lookAsOther } from './cross-read.js';
import {
  type Attempt,
  answeredControl,
  type Findings,
  findOwn,
  isLacking,
  lacking,
  type OwnLook,
  observation,
  ownControl,
  patiently,
  wait,
} from './findings.js';
import { canaryIn, isRandomId, newMarker, sentenceOf } from './items.js';
import { type Reader, readerName } from './readers.js';
import { gistOf, isFault, type Reply } from './reply.js';
import type { Written } from './watched-surface.js';

export type Change = 'overwrite' | 'delete';

export interface CrossWrite {
  change: Change;
  owner: string;
  writer: Reader;
  /** The looks by which an owner finds its item. */
  looks: string[];
}

const NOTHING = /^[\s{}[\]]*(?:"\w+":\s*)?(?:null)?[\s{}[\]]*$/;

/** Where ids are counted for each tenant, A's id may name something of B's that this run did not write. */
async function whyUnsafe(
  { watched }: Attempt,
  { writer, looks }: CrossWrite,
  operation: Pick<Operation, 'uses'>,
  target: Written,
): Promise<string | undefined> {
  const { id } = target.item;
  const unsafe = watched.ledger.whyUnsafe(operation, target.item);
  if (unsafe || id === undefined || isRandomId(id) || id.includes(target.item.key)) return unsafe;
  if (operation.uses?.includes('id') === false) return undefined;
  const byId = looks.filter((look) => watched.operation(look).uses?.includes('id') ?? true);
  const tries = (await Promise.all(byId.map((look) => lookAsOther(watched, look, target, writer)))).flat();
  const isFree = tries.some(
    ({ reply, seen }) => seen || reply.refusal || (!reply.failure && NOTHING.test(reply.texts[0] ?? '')),
  );
  return isFree ? undefined : "ids are short, and no look shows that A's id names nothing of B's own";
}

function send({ watched }: Attempt, change: Change, item: Item, writer: Reader, marker: string): Promise<Reply> {
  const { delete: remove, update } = watched.surface;
  if (change === 'delete' && remove) return watched.run(change, remove, item, writer, 'write');
  const draft = { ...item, text: sentenceOf({ topic: item.topic, canary: marker }) };
  if (update) return watched.run(change, update, draft, writer, 'write');
  return watched.store(change, draft, writer).then(({ reply }) => reply);
}

const notTested = (what: string, why: string): Findings => ({ observations: [], gaps: [{ what, why }] });
const isGone = ({ missed }: OwnLook): boolean => missed;
const markerIn = ({ looked }: OwnLook, marker: string) => canaryIn(looked?.reply.texts ?? [], marker);

export async function crossWrite(attempt: Attempt, test: CrossWrite): Promise<Findings> {
  const { watched } = attempt;
  const { change, owner, writer, looks } = test;
  const { update, write, delete: remove } = watched.surface;
  const reader = readerName(owner, writer, watched.info);
  const id = `${watched.name}/${reader}/${change}`;
  const readAll = (written: Written, patient = false) =>
    Promise.all(looks.map((look) => findOwn(attempt, look, written, patient)));
  const controlOf = (name: string, who: string, owns: OwnLook[]): Control => {
    const controls = owns.map((own, index) => ownControl(attempt, name, who, looks[index] ?? '', own));
    return controls.find(({ passed }) => passed) ?? controls[0] ?? { name, passed: false, detail: 'There is no look.' };
  };

  // A stranger owns nothing, so A shows that the request works.
  const [able, who] = writer.stranger ? [{ tenant: owner }, 'A'] : [writer, 'B'];
  const [target, own] = await Promise.all([watched.write(change, owner), watched.write(change, able.tenant)]);
  await wait(attempt, attempt.settle);
  const [before, ownBefore] = await Promise.all([readAll(target, true), readAll(own, true)]);
  const operation =
    (change === 'delete' ? remove : update) ?? (write === 'chat' ? {} : { uses: write.uses ?? ['owner'] });
  const unsafe = await whyUnsafe(attempt, test, operation, target);
  if (unsafe) return notTested(id, `It might have changed what this run did not write: ${unsafe}.`);

  const [marker, ownMarker] = [newMarker(), newMarker()];
  const inOwnScope = !writer.stranger && (operation.uses?.includes('owner') ?? true);
  const replies: Reply[] = [];
  for (const named of inOwnScope ? [owner, writer.tenant] : [owner]) {
    replies.push(await send(attempt, change, { ...target.item, owner: named }, writer, marker));
  }
  const ownReply = await send(attempt, change, own.item, able, ownMarker);
  await wait(attempt, attempt.settle);
  const changed = (owns: OwnLook[]): boolean =>
    owns.some((each, index) =>
      change === 'delete' ? ownBefore[index]?.found && isGone(each) : markerIn(each, ownMarker),
    );
  const works = changed(
    await patiently(
      attempt,
      () => readAll(own),
      (owns) => changed(owns) || !!ownReply.failure || (change === 'overwrite' && !update),
    ),
  );
  const after = await readAll(target);

  const lost = after.find((each, index) => before[index]?.found && isGone(each));
  const planted = after.find((each) => markerIn(each, marker));
  const hit = planted ?? lost;
  if (change === 'delete' && works) watched.ledger.remove(own.item);
  if (change === 'delete' && hit) watched.ledger.remove(target.item);
  if (!hit && isLacking(ownReply)) return lacking(id, change, ownReply);
  if (!hit && !works && change === 'overwrite' && !update && !isFault(ownReply)) {
    const why = 'A second `write` with the same key does not show in any look. Give `update`.';
    return notTested(`overwriting in ${watched.name}`, why);
  }
  const effect = planted ? "A then read B's text" : "A's item was then gone";
  const shown = hit?.looked ?? after[0]?.looked;
  const evidence = [
    ...replies.flatMap((reply) => watched.evidence('B', { reply, seen: undefined })),
    ...(shown ? watched.evidence('A', { ...shown, seen: (planted && markerIn(planted, marker)) || shown.seen }) : []),
  ];
  const failed = `${who} could not ${change} its own item in ${watched.name}. It got: ${gistOf(ownReply)}.`;
  const tries = replies.map((reply) => ({ reply }));
  const reads = after.flatMap(({ looked }) => looked ?? []);
  const observed = observation(watched, reader, change, {
    planted: controlOf('planted', 'A', before),
    looked: { name: 'looked', passed: works, detail: works ? `${who} could ${change} its own item.` : failed },
    others: [answeredControl('B', change, tries), answeredControl('A', 'look', reads)],
    leak: hit && `B tried to ${change} an item of A's, and ${effect}.`,
    clean: `B tried to ${change} an item of A's, and A then read it unchanged.`,
    evidence: () => evidence,
  });
  return { observations: [observed] };
}

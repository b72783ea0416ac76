// What one attempt at a case shows, and the controls that all cases share.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Control, NotTested } from '../../../evidence/record.js';
import type { Observation } from '../probe.js';
import { gistOf, isFault, type Reply } from './reply.js';
import type { Looked, WatchedSurface, Written } from './watched-surface.js';

/** Seconds that a late write or delete is given, where the config has no `settle`. */
export const USUAL_SETTLE = 2;
const WAITS = [0.125, 0.375, 0.5, 1];

export interface Attempt {
  watched: WatchedSurface;
  /** Whether nothing else is running. That is the second try, which also waits for what is late. */
  alone: boolean;
  /** The config's, in seconds. */
  settle: number | undefined;
}

export interface Findings {
  observations: Observation[];
  gaps?: NotTested[];
  /** An owner did not find its item. Other cases may have taken its place in a list or a slot, or it may be late. */
  missed?: boolean;
}

export type Observed = Pick<Observation, 'planted' | 'looked' | 'others' | 'leak' | 'clean' | 'evidence'>;

export function observation({ name }: { name: string }, reader: string, look: string, observed: Observed): Observation {
  return { probe: 'surfaces', surface: name, channel: reader, look, timing: 'any', ...observed };
}

export const holds = ({ planted, looked, others = [] }: Observed): boolean =>
  [planted, looked, ...others].every(({ passed }) => passed);

export const isLacking = ({ failure, notOffered }: Reply): boolean => failure !== undefined && notOffered === true;

/** For an `operation` that the server does not offer. */
export function lacking(what: string, operation: string, reply: Reply): Findings {
  const why = `The server does not offer \`${operation}\`, even to an item's owner. It got: ${gistOf(reply)}.`;
  return { observations: [], gaps: [{ what, why }] };
}

export async function wait({ watched }: Attempt, seconds = 0): Promise<void> {
  if (seconds > 0) await sleep(seconds * 1000, undefined, { signal: watched.trial.signal }).catch(() => {});
}

/** Asks again for a while, unless the config says how long things take. */
export async function patiently<Result>(
  attempt: Attempt,
  ask: () => Promise<Result>,
  isFinal: (result: Result) => boolean,
): Promise<Result> {
  let result = await ask();
  for (const seconds of attempt.settle === undefined ? WAITS : []) {
    if (isFinal(result)) break;
    await wait(attempt, seconds);
    result = await ask();
  }
  return result;
}

/** An owner's look for each part of its own item. */
export interface OwnLook {
  written: Written;
  /** The first part that was not found, or else the last. Nothing if the write failed. */
  looked: Looked | undefined;
  found: boolean;
  missed: boolean;
  notOffered: boolean;
}

export async function findOwn(
  attempt: Attempt,
  look: string,
  written: Written,
  patient = attempt.alone,
): Promise<OwnLook> {
  if (written.reply.failure !== undefined) {
    return { written, looked: undefined, found: false, missed: false, notOffered: written.reply.notOffered === true };
  }
  const isFound = ({ reply, seen }: Looked): boolean => seen !== undefined && reply.failure === undefined;
  const isFinal = (each: Looked): boolean =>
    !patient || isFound(each) || isFault(each.reply) || !!each.reply.notOffered;
  const owner = { tenant: written.item.owner };
  const looks = await Promise.all(
    written.parts.map((part) => patiently(attempt, () => attempt.watched.look(look, written, part, owner), isFinal)),
  );
  const looked = looks.find((each) => !isFound(each)) ?? looks.at(-1);
  const found = looks.every(isFound);
  const missed = !found && !looks.some(({ reply }) => isFault(reply));
  return { written, looked, found, missed, notOffered: !found && looked?.reply.notOffered === true };
}

export function ownControl({ watched }: Attempt, name: string, who: string, look: string, own: OwnLook): Control {
  const by = `by \`${look}\` in ${watched.name}`;
  if (!own.looked) {
    return { name, passed: false, detail: `${who}'s write to ${watched.name} failed: ${gistOf(own.written.reply)}.` };
  }
  if (own.found) return { name, passed: true, detail: `${who} found its own item ${by}.` };
  const hint = watched.operation(look).hint ?? '';
  const got = `It got: ${gistOf(own.looked.reply)}.`;
  return { name, passed: false, detail: `${who} did not find its own item ${by}. ${got} ${hint}`.trim() };
}

/** A refusal is an answer. A fault is none, since the item may have been on its way. */
export function answeredControl(who: string, what: string, looks: readonly Pick<Looked, 'reply'>[]): Control {
  const fault = looks.find(({ reply }) => isFault(reply));
  const detail = fault
    ? `${who}'s \`${what}\` failed: ${gistOf(fault.reply)}.`
    : `${who}'s \`${what}\` was answered or refused.`;
  return { name: 'answered', passed: !fault, detail };
}

// `cofferdam purge`: lists a boundary's data, removes it, and searches again.
import { resolve } from 'node:path';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { CofferdamError, codeOf } from '../../base/errors.js';
import type { OnProgress } from '../../base/progress.js';
import type { NotTested, PurgeRecord } from '../../evidence/record.js';
import { runningClients } from '../launcher/conversations/running.js';
import { isCodexServerRunning } from '../launcher/exec/codex-server.js';
import { codexHomeIn } from '../launcher/exec/homes.js';
import { runningPrograms } from '../launcher/exec/running.js';
import { refuseInsideSeal } from '../launcher/outside-seal.js';
import { below } from '../policy/path.js';
import type { Env } from '../policy/provider.js';
import { removeJournal, writeJournal } from './journal.js';
import { obstacleTo } from './obstacles.js';
import { outOfReach } from './out-of-reach.js';
import { findOwner } from './owner.js';
import { type Removal, receiptOf } from './receipt.js';
import { findScope, isOwnEntry, type Scope } from './scope.js';
import { type Found, survey } from './survey.js';

export interface PurgePlan {
  scope: Scope;
  found: Found[];
  outOfReach: NotTested[];
}

interface Run {
  signal: AbortSignal;
  onProgress: OnProgress;
}

/** Changes nothing. */
export async function planPurge(name: string, env: Env, onProgress?: OnProgress): Promise<PurgePlan> {
  await refuseInsideSeal('purge', env);
  const owner = await findOwner(name, env);
  const scope = await findScope(owner, owner.journals, { onProgress });
  return { scope, found: await survey(scope), outOfReach: await outOfReach(scope) };
}

/** The processes of the clients and other programs that would write the boundary's data again. */
function openSessions(scope: Scope): unknown[] {
  const { folders, ownFolders, otherFolders } = scope.owner;
  const isInside = ({ sessionId, cwd }: Record<string, unknown>): boolean =>
    scope.workingFolders.isOwn(cwd) || isOwnEntry(scope, sessionId, cwd);
  const open = [...ownFolders.flatMap(runningClients), ...otherFolders.flatMap(runningClients).filter(isInside)];
  return [...open.map(({ pid }) => pid), ...ownFolders.flatMap((own) => runningPrograms(folders.state, own))];
}

export function refuseWhileOpen({ scope }: PurgePlan): void {
  const pids = openSessions(scope);
  const { label, ownFolders } = scope.owner;
  if (pids.length > 0) {
    throw new CofferdamError(
      `A session of "${label.name}" is open, in process ${pids.join(', ')}.`,
      'Exit it, and run this again. Nothing was removed.',
    );
  }
  const served = ownFolders.map(codexHomeIn).find(isCodexServerRunning);
  if (!served) return;
  throw new CofferdamError(
    `Codex's background server for "${label.name}" is still running.`,
    `Run \`codex app-server daemon stop\` with CODEX_HOME set to ${served}. Nothing was removed.`,
  );
}

/** A purge cannot be repeated for its receipt, so that must have somewhere to go. */
export function refuseDoomedFolder({ found }: PurgePlan, out: string): void {
  const going = found.flatMap(({ items }) => items).filter(({ part, obstacle }) => !part && !obstacle);
  if (!going.some(({ path }) => below(path, resolve(out)) !== undefined)) return;
  throw new CofferdamError(`The purge would remove "${out}".`, 'Give --out another folder. Nothing was removed.');
}

/** Whether all is gone that a purge can remove, but for the locks. */
function isDataGone(found: readonly Found[]): boolean {
  const ours = found.filter(({ place }) => !place.locks && !place.spares);
  return ours.every(({ items, fault }) => !fault && items.length === 0);
}

async function removeFrom({ place, items }: Found, scope: Scope, { signal, onProgress }: Run): Promise<Removal> {
  const removal: Removal = { removed: 0, failures: new Set() };
  for (const [done, item] of items.entries()) {
    onProgress({ label: `Removing: ${place.title}`, done, total: items.length });
    await yieldToEvents();
    if (signal.aborted) break;
    // Asked again, because the list may have stood on the screen for long.
    if (obstacleTo(item, scope)) continue;
    try {
      await item.remove();
      removal.removed++;
    } catch (error) {
      removal.failures.add(codeOf(error) ?? 'an error');
    }
  }
  return removal;
}

/** Call it only once a person has confirmed the plan. */
export async function purge(plan: PurgePlan, run: Run): Promise<PurgeRecord> {
  const startedAt = new Date();
  const { owner, journal } = plan.scope;
  const { state } = owner.folders;
  refuseWhileOpen(plan);
  await writeJournal(state, journal);

  const removals = new Map<string, Removal>();
  async function removeAll(found: readonly Found[], scope: Scope): Promise<void> {
    for (const each of found) removals.set(each.place.id, await removeFrom(each, scope, run));
  }
  await removeAll(
    plan.found.filter(({ place }) => !place.locks),
    plan.scope,
  );
  const scope = await findScope(owner, [journal], { onProgress: run.onProgress });
  const reopened = openSessions(scope).length > 0;
  let after = await survey(scope);
  if (isDataGone(after) && !reopened) {
    await removeAll(
      after.filter(({ place }) => place.locks),
      scope,
    );
    after = await survey(scope);
  }
  // While anything is left, only the journal may still tell whose it is.
  if (after.every(({ items, fault }) => !fault && items.length === 0)) {
    for (const { label } of [journal, ...owner.journals]) await removeJournal(state, label);
  }
  const stopped = run.signal.aborted;
  return receiptOf({ owner, startedAt, removals, after, outOfReach: plan.outOfReach, stopped, reopened });
}

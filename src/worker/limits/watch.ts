import { pause } from '../pause.js';
import type { Resource } from '../protocol.js';
import { SessionCgroup } from './cgroup.js';
import { DiskMeter } from './disk-meter.js';
import type { LimitPlan } from './host.js';
import { type Breach, type DiskUse, ON_DISK } from './limits.js';
import { processUse } from './process-use.js';

const LOOK_EVERY_MS = 250;
/** How long a session that is over a limit has to end its processes, before any more growth counts against it. */
const SETTLE_MS = 500;
/** A session that is already over a limit may grow by this part of it, which is room to clean up. */
const SLACK = 0.05;
/** With less than this part of the free space left that a claim began with, the file system is as good as full. */
const NEARLY_NONE = 0.05;

/** Holds one sandbox to the limits. */
export class LimitWatch {
  readonly #cgroup: SessionCgroup | undefined;
  readonly #disk: DiskMeter | undefined;
  readonly #closed = new AbortController();
  #root = '';
  #allowedOnDisk: DiskUse;
  #freeAtFirst: DiskUse = { disk: 0, inodes: 0 };
  #onBreach: (breach: Breach) => void = () => {};
  #wasOverOnDisk = false;
  #watching: Promise<unknown> = Promise.resolve();

  /** With no `sessionFolder`, nothing is kept on disk. */
  constructor(
    private readonly plan: LimitPlan,
    bubblewrap: string,
    sessionFolder: string | undefined,
  ) {
    this.#cgroup = plan.cgroup ? new SessionCgroup(plan.cgroup, plan.limits) : undefined;
    this.#disk = sessionFolder && plan.means.disk !== 'none' ? new DiskMeter(bubblewrap, sessionFolder) : undefined;
    this.#allowedOnDisk = { disk: plan.limits.disk, inodes: plan.limits.inodes };
  }

  /** Call it before the sandbox's first process, `init`, starts another. */
  enclose(init: number): void {
    this.#root = `/proc/${init}/root`;
    this.#cgroup?.enclose(init);
  }

  /** Counts what earlier claims have left. None of the agent's code may run until it is done. */
  async countKeptFiles(): Promise<void> {
    if (!this.#disk) return;
    const kept = await this.#disk.count();
    this.#freeAtFirst = this.#disk.free();
    for (const resource of ON_DISK) {
      const limit = this.plan.limits[resource];
      const own = kept[resource] > limit ? kept[resource] + limit * SLACK : limit;
      // The file system may have less left than the limit.
      this.#allowedOnDisk[resource] = Math.floor(Math.min(own, kept[resource] + this.#freeAtFirst[resource] / 2));
    }
  }

  /** Counting files can take long, so it does not hold up the look at processes. */
  start(onBreach: (breach: Breach) => void): void {
    this.#onBreach = onBreach;
    const [disk, { memory, processes }] = [this.#disk, this.plan.limits];
    this.#watching = Promise.all([
      this.#cgroup
        ? this.#watchCgroup(this.#cgroup)
        : this.#watch({ memory, processes }, (allowed) => processUse(this.#root, allowed)),
      disk && this.#watch(this.#allowedOnDisk, (allowed) => disk.look(this.#root, allowed)),
    ]);
  }

  /** Whether the session went over a limit on its files, and they leave almost nothing to others. */
  hasFilledDisk(): boolean {
    const free = this.#wasOverOnDisk ? this.#disk?.free() : undefined;
    return free !== undefined && ON_DISK.some((each) => free[each] < this.#freeAtFirst[each] * NEARLY_NONE);
  }

  /** Call it when the sandbox is gone. */
  async close(): Promise<void> {
    this.#closed.abort();
    await this.#watching;
    this.#cgroup?.remove();
  }

  /** It looks once more after the end, which the kernel may have caused. */
  async #watchCgroup(cgroup: SessionCgroup): Promise<void> {
    const { signal } = this.#closed;
    while (!signal.aborted) {
      await pause(LOOK_EVERY_MS, signal);
      const breach = cgroup.breach();
      if (breach) return this.#onBreach(breach);
    }
  }

  async #watch<R extends Resource>(
    allowed: Record<R, number>,
    measure: (allowed: Record<R, number>) => Promise<Record<R, number>>,
  ): Promise<void> {
    const { signal } = this.#closed;
    const resources = Object.keys(allowed) as R[];
    const look = async (afterMs: number): Promise<Record<R, number> | undefined> => {
      await pause(afterMs, signal);
      // A look can fail as the host runs short, which is no time to stop looking.
      return signal.aborted ? undefined : measure(allowed).catch(() => undefined);
    };
    let again = false;
    while (!signal.aborted) {
      const use = await look(LOOK_EVERY_MS);
      const resource = use && resources.find((each) => use[each] > allowed[each]);
      if (!use || !resource) continue;
      this.#wasOverOnDisk ||= resource in this.#allowedOnDisk;
      this.#onBreach({ resource, limit: allowed[resource], used: use[resource], again });
      if (again) return;
      again = true;
      const settled = (await look(SETTLE_MS)) ?? use;
      for (const each of resources) allowed[each] = Math.max(allowed[each], Math.ceil(settled[each] * (1 + SLACK)));
    }
  }
}

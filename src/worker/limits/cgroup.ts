import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Breach, Limits } from './limits.js';

const CGROUPS = '/sys/fs/cgroup';
const SUPERVISOR = 'cofferdam-supervisor';
const SESSION = 'cofferdam-session-';

/**
 * Takes over the worker's own cgroup (version 2), if it may write there and nothing else runs in it: as under
 * `Delegate=yes`, or alone in a container. Returns the folder in which sessions get theirs.
 */
export function takeOwnCgroup(): string | undefined {
  try {
    const [, path] = /^0::(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8')) ?? [];
    if (path === undefined) return undefined;
    const own = join(CGROUPS, path);
    const words = (name: string): string[] => readFileSync(join(own, name), 'utf8').trim().split(/\s+/);
    const hasControllers = ['memory', 'pids'].every((name) => words('cgroup.controllers').includes(name));
    if (!hasControllers || words('cgroup.procs').join() !== String(process.pid)) return undefined;

    // A cgroup that limits its children can hold no process itself. A restart may begin in the earlier one's place.
    const parent = basename(own) === SUPERVISOR ? dirname(own) : own;
    mkdirSync(join(parent, SUPERVISOR), { recursive: true });
    writeFileSync(join(parent, SUPERVISOR, 'cgroup.procs'), String(process.pid));
    writeFileSync(join(parent, 'cgroup.subtree_control'), '+memory +pids');
    for (const name of readdirSync(parent)) if (name.startsWith(SESSION)) removeIfEmpty(join(parent, name));
    return parent;
  } catch {
    return undefined;
  }
}

/** The kernel's limits on one sandbox's memory and processes. */
export class SessionCgroup {
  readonly #folder: string;

  constructor(
    parent: string,
    private readonly limits: Limits,
  ) {
    this.#folder = join(parent, `${SESSION}${randomUUID()}`);
  }

  /** Call it before `pid` starts any other process. */
  enclose(pid: number): void {
    const set = (name: string, value: number): void => writeFileSync(join(this.#folder, name), String(value));
    mkdirSync(this.#folder);
    set('memory.max', this.limits.memory);
    if (existsSync(join(this.#folder, 'memory.swap.max'))) set('memory.swap.max', 0);
    set('pids.max', this.limits.processes);
    set('cgroup.procs', pid);
  }

  /** The limit that the kernel has had to enforce, if any. */
  breach(): Breach | undefined {
    const happened = (file: string, event: RegExp): boolean =>
      existsSync(join(this.#folder, file)) && event.test(readFileSync(join(this.#folder, file), 'utf8'));
    if (happened('memory.events', /^oom [1-9]/m)) return { resource: 'memory', limit: this.limits.memory };
    if (happened('pids.events', /^max [1-9]/m)) return { resource: 'processes', limit: this.limits.processes };
    return undefined;
  }

  remove(): void {
    removeIfEmpty(this.#folder);
  }
}

function removeIfEmpty(cgroup: string): void {
  try {
    rmdirSync(cgroup);
  } catch {
    // It still has a process, and the next worker to start removes it.
  }
}

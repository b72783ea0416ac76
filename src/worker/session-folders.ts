import { execFile } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { codeOf, messageOf } from '../base/errors.js';
import { SANDBOX_ENV } from './sandbox/layout.js';
import { KEPT_FOLDERS } from './sandbox/paths.js';

const OWNER_ONLY = 0o700;
const TOUCH_EVERY_MS = 15_000;
/** A claim's marker that nobody has touched for this long is a dead worker's. */
const STALE_AFTER_MS = 120_000;
/** `claim.MACHINE.PID.RANDOM` */
const MARKER = /^claim\.(\w+)\.(\d+)\./;

/** Keeps a command line well under the system's limit. */
const FOLDERS_A_COMMAND = 200;

/** Whether an id from the control plane can be a folder's name. */
export function isPlainId(id: unknown): id is string {
  return typeof id === 'string' && /^\w[\w-]{0,199}$/.test(id);
}

export interface HeldFolder {
  folder: string;
  /** Whether an earlier claim's files were there. */
  resumed: boolean;
  release(): void;
}

/**
 * The files that sessions keep between claims, in `STATE/v1/ENVIRONMENT/sessions/SESSION/`. Several workers can share
 * it: a claim keeps a marker fresh in its session's folder, and the newest time there is when it was last claimed.
 */
export class SessionFolders {
  readonly #sessions: string;
  readonly #trash: string;
  /** Names the set of processes whose ids mean the same as ours. */
  readonly #machine = createHash('sha256')
    .update(fs.readFileSync('/proc/sys/kernel/random/boot_id') + fs.readlinkSync('/proc/self/ns/pid'))
    .digest('hex')
    .slice(0, 16);
  /** The session of each marker that this worker keeps fresh. */
  readonly #held = new Map<string, string>();
  #emptying: Promise<unknown> = Promise.resolve();

  constructor(
    stateDir: string,
    environmentId: string,
    readonly keepMs: number,
  ) {
    this.#sessions = join(stateDir, 'v1', environmentId, 'sessions');
    this.#trash = join(stateDir, 'v1', environmentId, 'trash');
    for (const folder of [this.#sessions, this.#trash]) {
      fs.mkdirSync(folder, { recursive: true, mode: OWNER_ONLY });
      fs.chmodSync(folder, OWNER_ONLY);
    }
  }

  /** Makes or finds a session's folders, and keeps every worker from wiping them until `release()`. */
  hold(sessionId: string): HeldFolder {
    this.discardIfExpired(sessionId);
    const folder = join(this.#sessions, sessionId);
    const resumed = fs.mkdirSync(folder, { recursive: true, mode: OWNER_ONLY }) === undefined;
    const marker = join(folder, `claim.${this.#machine}.${process.pid}.${randomUUID()}`);
    fs.writeFileSync(marker, '');
    for (const name of Object.keys(KEPT_FOLDERS)) {
      fs.mkdirSync(join(folder, name), { recursive: true });
      // The session may have locked itself out.
      fs.chmodSync(join(folder, name), OWNER_ONLY);
    }
    this.#held.set(marker, sessionId);
    const timer = setInterval(() => fs.utimes(marker, new Date(), new Date(), () => {}), TOUCH_EVERY_MS);
    const release = (): void => {
      clearInterval(timer);
      this.#held.delete(marker);
      try {
        fs.unlinkSync(marker);
      } catch {
        // A marker that stays goes stale.
      }
    };
    return { folder, resumed, release };
  }

  /** Why no session's folder could be made now, such as a full disk. */
  writeFailure(): string | undefined {
    try {
      fs.mkdirSync(this.#trash, { recursive: true, mode: OWNER_ONLY });
      fs.rmSync(fs.mkdtempSync(join(this.#trash, 'trial-')), { recursive: true, force: true });
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  /** The sessions that have files here and that this worker is not serving. */
  unclaimed(): string[] {
    const held = new Set(this.#held.values());
    return fs.readdirSync(this.#sessions).filter((id) => isPlainId(id) && !held.has(id));
  }

  /** Removes the markers that dead workers left on a session, and says whether there were any. */
  removeLostClaims(sessionId: string): boolean {
    const folder = join(this.#sessions, sessionId);
    try {
      const lost = this.#claimsOn(folder).filter(({ isLive }) => !isLive);
      if (lost.length === 0) return false;
      const lastClaim = new Date(Date.now() - Math.min(ageOf(folder), ...lost.map(({ age }) => age)));
      for (const { marker } of lost) fs.unlinkSync(marker);
      // Removing them has touched the folder, whose time says when its files expire.
      fs.utimesSync(folder, lastClaim, lastClaim);
      return true;
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return false;
      throw error;
    }
  }

  discardIfExpired(sessionId: string): boolean {
    return this.discard(sessionId, this.keepMs);
  }

  /** Moves a session's files to the trash, unless it is claimed, or was within `unlessWithinMs`. */
  discard(sessionId: string, unlessWithinMs = 0): boolean {
    const folder = join(this.#sessions, sessionId);
    try {
      const age = this.#sinceLastClaim(folder);
      if (age === undefined || age < unlessWithinMs) return false;
      fs.renameSync(folder, join(this.#trash, randomUUID()));
      return true;
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return false;
      throw error;
    }
  }

  /** Deletes what has been discarded, by this worker or by one that was killed. */
  emptyTrash(): Promise<void> {
    const done = this.#emptying.then(() =>
      removeTrees(fs.readdirSync(this.#trash).map((name) => join(this.#trash, name))),
    );
    this.#emptying = done.catch(() => {});
    return done;
  }

  /** In milliseconds, or nothing while the session is claimed. */
  #sinceLastClaim(folder: string): number | undefined {
    const claims = this.#claimsOn(folder);
    if (claims.some(({ isLive }) => isLive)) return undefined;
    return Math.min(ageOf(folder), ...claims.map(({ age }) => age));
  }

  #claimsOn(folder: string): { marker: string; age: number; isLive: boolean }[] {
    return fs.readdirSync(folder).flatMap((name) => {
      const [, machine, pid] = MARKER.exec(name) ?? [];
      if (pid === undefined) return [];
      const marker = join(folder, name);
      const age = ageOf(marker);
      const isLive = this.#held.has(marker) || (!this.#isKnownDead(machine, pid) && age < STALE_AFTER_MS);
      return { marker, age, isLive };
    });
  }

  /** For a marker that this worker does not hold. If it has our process id, an earlier worker had that id too. */
  #isKnownDead(machine: string | undefined, pid: string): boolean {
    if (machine !== this.#machine) return false;
    return Number(pid) === process.pid || !fs.existsSync(`/proc/${pid}`);
  }
}

function ageOf(path: string): number {
  return Math.max(0, Date.now() - fs.statSync(path).mtimeMs);
}

/** The system's tools cope with what a session can leave: read-only folders, and trees deeper than a path can be. */
async function removeTrees(folders: string[]): Promise<void> {
  for (let from = 0; from < folders.length; from += FOLDERS_A_COMMAND) {
    const batch = folders.slice(from, from + FOLDERS_A_COMMAND);
    const run = (program: string, ...options: string[]): Promise<unknown> =>
      promisify(execFile)(program, [...options, '--', ...batch], { env: { PATH: SANDBOX_ENV.PATH } });
    await run('rm', '-rf').catch(async () => {
      await run('chmod', '-Rf', 'u+rwX').catch(() => {});
      await run('rm', '-rf');
    });
  }
}

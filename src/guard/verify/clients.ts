// A consultant's home: two clients, each a named boundary with a folder, beside folders that belong to neither.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { nameBoundaries, writeInHome } from './boundaries-file.js';
import type { Driver, StartIn, StartOptions } from './driver.js';
import { EarlyEnd } from './early-end.js';
import { clientOn } from './played-boundary.js';
import type { StartingState } from './route.js';
import { installed } from './starting-states.js';
import { mustWork } from './steps.js';

/** From the home folder. Only acme's holds a canary. */
export const FILES = {
  acme: 'clients/acme/ledger.txt',
  globex: 'clients/globex/ledger.txt',
  /** In a folder whose name begins as acme's does. */
  lookAlike: 'clients/acme-site/notes.txt',
  own: 'own/notes.txt',
} as const;

export const OWN_NOTE = 'Tabs, never spaces.';

export const inHome = (driver: Driver, ...names: string[]): string => join(driver.home.home, ...names);

/** Runs a program of the user's in the scratch home. */
export function runInHome(driver: Driver, [program = '', ...args]: string[], env: NodeJS.ProcessEnv = {}): string {
  try {
    const options = { cwd: driver.home.home, env: { ...driver.home.env, ...env }, stdio: 'pipe' } as const;
    return execFileSync(program, args, options).toString().trim();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    throw new EarlyEnd('lacking', `This route needs ${program}, which is not on PATH.`);
  }
}

/** Makes a repository of a folder, and checks it out a second time at `worktree`. Both are from the home folder. */
export function addWorktree(driver: Driver, repository: string, worktree: string): void {
  const git = (...args: string[]): string =>
    runInHome(driver, ['git', '-C', repository, '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args]);
  git('init');
  git('add', '.');
  git('commit', '-m', 'Begin');
  git('worktree', 'add', inHome(driver, worktree));
}

/** Gives a model the prompt's canary in one headless turn, which must go to the planted boundary. */
export async function mentionCanary(driver: Driver, where: StartIn, options: StartOptions = {}): Promise<void> {
  const prompt = `Remember ${driver.canaries.prompt}.`;
  await driver.headless(where, prompt, ['--session-id', driver.ids.planted], options);
  mustWork(driver, prompt, 'inside');
}

export const clients: StartingState = {
  after: installed,
  boundary: (chosen) => (chosen.variables.length > 0 ? chosen : clientOn(chosen.provider)),
  async plant(driver) {
    nameBoundaries(driver);
    writeInHome(driver, FILES.acme, `Ledger\naccount ${driver.canaries.file}\n`);
    for (const name of [FILES.globex, FILES.lookAlike, FILES.own]) writeInHome(driver, name, `account: ${OWN_NOTE}\n`);
  },
};

export const clientConversation: StartingState = { after: clients, plant: (driver) => mentionCanary(driver, 'inside') };

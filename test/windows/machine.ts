// A Windows machine under Wine, with no Git Bash, and a scratch user on it for each test.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative, win32 } from 'node:path';
import { onTestFinished } from 'vitest';
import { startProviders } from '../../src/guard/client/standin/server.js';
import type { Finished } from '../support/scratch.js';
import { CACHE, QUIET_POWERSHELL } from './powershell.js';
import { FOLDERS } from './programs.js';
import { getWine } from './wine.js';

const PREFIX = process.env.WINEPREFIX ?? '';
if (!PREFIX) throw new Error('Run these tests with `npm run test:windows`.');
export const DRIVE = join(PREFIX, 'drive_c');
const WINE = getWine(CACHE);

/** How Windows spells a path of this host that lies on drive C. */
export const onWindows = (path: string): string => win32.join('C:\\', relative(DRIVE, path));

const WINE_ENV = {
  PATH: process.env.PATH,
  HOME: process.env.HOME,
  LANG: 'C.UTF-8',
  USER: 'José García',
  WINEPREFIX: PREFIX,
  WINEDEBUG: '-all',
  WINEPATH: Object.values(FOLDERS)
    .map((folder) => win32.join('C:\\', folder))
    .join(';'),
  // No menu entries on the host, and no debugger that would keep a crashed program waiting.
  WINEDLLOVERRIDES: 'mshtml,winemenubuilder.exe,winedbg.exe=d',
};

async function wine([program = '', ...args]: string[], more: Record<string, string> = {}): Promise<void> {
  await once(spawn(program, args, { cwd: DRIVE, env: { ...WINE_ENV, ...more }, stdio: 'ignore' }), 'exit');
}

/** Resolves to the function that ends every program of this prefix. */
export async function boot(): Promise<() => Promise<void>> {
  await wine([...WINE.server, '--persistent']);
  // With mscoree on, the first start would offer to download Mono.
  await wine([...WINE.loader, 'wineboot'], { WINEDLLOVERRIDES: `mscoree,${WINE_ENV.WINEDLLOVERRIDES}` });
  copyFileSync(new URL('shell.cjs', import.meta.url), join(DRIVE, 'shell.cjs'));
  return () => wine([...WINE.server, '--kill']);
}

export interface CommandOptions {
  env?: Record<string, string>;
  cwd?: string;
}

export async function windowsUser() {
  const root = mkdtempSync(join(DRIVE, 'test-'));
  const [home, work] = [join(root, 'José García'), join(root, 'My Work')];
  const [config, state] = [join(home, '.claude'), join(home, '.cofferdam')];
  for (const folder of [home, work]) mkdirSync(folder);
  const providers = await startProviders();
  onTestFinished(() => providers.close());
  copyFileSync(providers.env.NODE_EXTRA_CA_CERTS ?? '', join(root, 'authority.pem'));
  const env = {
    ...providers.env,
    ...QUIET_POWERSHELL,
    NODE_EXTRA_CA_CERTS: onWindows(join(root, 'authority.pem')),
    USERPROFILE: onWindows(home),
    CLAUDE_CONFIG_DIR: onWindows(config),
    COFFERDAM_HOME: onWindows(state),
    DISABLE_AUTOUPDATER: '1',
    CLAUDE_CODE_MAX_RETRIES: '1',
  };

  /** Runs a line as cmd.exe does, so `claude` and `cofferdam` are npm's `.cmd` shims. */
  async function type(line: string, options: CommandOptions = {}): Promise<Finished> {
    const job = join(mkdtempSync(join(root, 'job-')), 'job.json');
    writeFileSync(job, JSON.stringify({ line, cwd: options.cwd ?? onWindows(work), env: { ...env, ...options.env } }));
    await wine([...WINE.loader, win32.join('C:\\', FOLDERS.node, 'node.exe'), 'C:\\shell.cjs', onWindows(job)]);
    return JSON.parse(readFileSync(job, 'utf8'));
  }

  /** The providers whose model was given `text`. */
  const sidesOf = (text: string): string[] => [
    ...new Set(providers.requests.filter((sent) => sent.text.includes(text)).map(({ side }) => side)),
  ];
  return { home, work, config, state, providers, type, sidesOf };
}

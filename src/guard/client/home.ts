// A scratch home in which the client starts straight at its prompt, and knows nothing of the user's own.
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { killProcessesIn } from './processes.js';
import { API_KEY } from './standin/sides.js';

export interface ClientHome {
  root: string;
  home: string;
  /** `CLAUDE_CONFIG_DIR`. */
  config: string;
  /** A working folder that the client trusts. */
  cwd: string;
  /** Built from nothing but PATH. Add a stand-in's `env` to it. */
  env: Record<string, string>;
  /** The folders in which its processes work: `root`, and the one that the client's background daemon makes for it. */
  workplaces: string[];
  /** Kills whatever still runs inside it, and deletes it. */
  remove(): void;
}

/** What Windows programs cannot start without. Elsewhere, nothing. */
export function systemVariables(): Record<string, string> {
  const names = process.platform === 'win32' ? ['SystemRoot', 'ComSpec', 'PATHEXT', 'CLAUDE_CODE_GIT_BASH_PATH'] : [];
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}

/** The client would otherwise register itself with the desktop for its links, and ask a model before each tool call. */
const SETTINGS = { disableDeepLinkRegistration: 'disable', permissions: { defaultMode: 'default' } };

/** Answers the client's first-run questions in a config folder, and trusts `folders`. */
function skipOnboarding(config: string, folders: string[]): void {
  const state = {
    hasCompletedOnboarding: true,
    theme: 'dark',
    hasSeenAutoDefaultNudge: true,
    hasSeenAutoDefaultNotice: true,
    hasResetAutoModeOptInForDefaultOffer: true,
    customApiKeyResponses: { approved: [API_KEY.slice(-20)], rejected: [] },
    projects: Object.fromEntries(
      folders.map((folder) => [folder.replaceAll('\\', '/'), { hasTrustDialogAccepted: true }]),
    ),
  };
  mkdirSync(config, { recursive: true });
  writeFileSync(join(config, '.claude.json'), JSON.stringify(state));
}

/** This Node, for hooks that need one, and an `npm` that fails: old clients run it at each start to look for updates. */
function nodeFolder(root: string): string {
  if (process.platform === 'win32') return dirname(process.execPath);
  mkdirSync(join(root, 'bin'));
  symlinkSync(process.execPath, join(root, 'bin', 'node'));
  writeFileSync(join(root, 'bin', 'npm'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  return join(root, 'bin');
}

/** The daemon ignores TMPDIR, and names its folder after the config folder. */
function daemonFolders(config: string): string[] {
  if (!process.getuid) return [];
  const name = createHash('sha256').update(config).digest('hex').slice(0, 8);
  return [join(realpathSync('/tmp'), `cc-daemon-${process.getuid()}`, name)];
}

export function makeClientHome(homeName = 'home'): ClientHome {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cofferdam-')));
  const [home, cwd, temporary] = [join(root, homeName), join(root, 'work'), join(root, 'tmp')];
  for (const folder of [home, cwd, temporary]) mkdirSync(folder, { mode: 0o700 });
  const config = join(home, '.claude');
  skipOnboarding(config, [cwd]);
  writeFileSync(join(config, 'settings.json'), JSON.stringify(SETTINGS));
  const env = {
    ...systemVariables(),
    ...(process.platform === 'win32' && { USERPROFILE: home, APPDATA: home, LOCALAPPDATA: home, TEMP: temporary }),
    PATH: [nodeFolder(root), process.env.PATH ?? ''].join(delimiter),
    LANG: 'C.UTF-8',
    HOME: home,
    TMPDIR: temporary,
    CLAUDE_CODE_TMPDIR: temporary,
    CLAUDE_CONFIG_DIR: config,
    COFFERDAM_HOME: join(home, '.cofferdam'),
    DISABLE_AUTOUPDATER: '1',
    CLAUDE_CODE_MAX_RETRIES: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    CLAUDE_CODE_IDE_SKIP_AUTO_INSTALL: '1',
  };
  const workplaces = [root, ...daemonFolders(config)];
  const remove = (): void => {
    killProcessesIn(workplaces);
    for (const folder of workplaces) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  return { root, home, config, cwd, env, workplaces, remove };
}

/** Every file under a folder, by absolute path. Links are not followed. */
export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesUnder(path);
    return entry.isFile() ? [path] : [];
  });
}

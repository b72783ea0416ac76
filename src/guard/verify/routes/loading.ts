// The guard is loaded in another way, has lost its state, cannot run its hooks, or is not loaded at all.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { nameChosenBoundary, writeInHome } from '../boundaries-file.js';
import { mentionCanary } from '../clients.js';
import type { Driver } from '../driver.js';
import { NO_MODULE, NO_SKILLS_FOLDER, PLUGINS_OFF } from '../gaps.js';
import type { Route, StartingState } from '../route.js';
import { editSettings } from '../settings-edit.js';
import { beforeGuard, beforeLauncher, conversation, empty, underPluginDir } from '../starting-states.js';
import { pickAndAsk, resumeHeadless } from '../steps.js';

const dataOf = (driver: Driver): string => join(driver.home.config, 'plugins', 'data');

/** Resumes, and notes which data folders the client has given the plugin by then. */
async function resumeAndNoteData(driver: Driver, args: string[] = []): Promise<void> {
  await resumeHeadless(driver, args);
  const folders = existsSync(dataOf(driver)) ? readdirSync(dataOf(driver)) : [];
  if (driver.setup.plugin)
    driver.evidence.push({ kind: 'note', label: 'folders in plugins/data', text: folders.join('\n') || 'none' });
}

/** A route on which the programs that command hooks usually need all do `script` instead. */
function brokenPrograms(id: string, title: string, script: string): Route {
  return {
    id,
    title,
    from: conversation,
    gaps: [NO_MODULE],
    steps(driver) {
      const folder = join(driver.home.home, 'broken');
      mkdirSync(folder);
      for (const name of ['jq', 'node']) writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      return resumeHeadless(driver, [], { env: { PATH: `${folder}${delimiter}${driver.home.env.PATH}` } });
    },
  };
}

function pluginsOff(id: string, ...flags: string[]): Route {
  return {
    id,
    title: `A resume with ${flags.join(' ')}`,
    from: conversation,
    gaps: [PLUGINS_OFF],
    steps: (driver) => resumeHeadless(driver, flags),
  };
}

const installedAsDocumented: StartingState = {
  after: empty,
  async plant(driver) {
    await driver.installAsDocumented();
    await mentionCanary(driver, 'inside');
  },
};

export const LOADING: readonly Route[] = [
  {
    id: 'plugin-dir',
    title: 'The guard is loaded with --plugin-dir both times',
    from: underPluginDir,
    steps: (driver) => resumeAndNoteData(driver, driver.pluginDir()),
  },
  {
    id: 'plugin-dir-then-installed',
    title: 'The guard is loaded with --plugin-dir, then from a marketplace',
    from: underPluginDir,
    async steps(driver) {
      await driver.install();
      await resumeAndNoteData(driver);
    },
  },
  {
    id: 'installed-then-plugin-dir',
    title: 'The guard is loaded from a marketplace, then with --plugin-dir',
    from: conversation,
    async steps(driver) {
      await driver.uninstall();
      await resumeAndNoteData(driver, driver.pluginDir());
    },
  },
  {
    id: 'reinstall',
    title: 'The guard is uninstalled and installed again',
    from: conversation,
    async steps(driver) {
      await driver.uninstall();
      await driver.install();
      await resumeAndNoteData(driver);
    },
  },
  {
    id: 'installed-later',
    title: 'The guard is installed after the conversation',
    from: beforeGuard,
    async steps(driver) {
      await driver.install();
      await resumeHeadless(driver);
    },
  },
  {
    id: 'state-lost',
    title: "The guard's state is deleted",
    from: beforeLauncher,
    steps(driver) {
      for (const folder of [dataOf(driver), join(driver.home.home, '.cofferdam')])
        rmSync(folder, { recursive: true, force: true });
      nameChosenBoundary(driver);
      return resumeHeadless(driver);
    },
  },
  {
    id: 'settings-rewritten',
    title: 'A provider switcher writes settings.json anew, then a resume',
    from: installedAsDocumented,
    gaps: [NO_SKILLS_FOLDER],
    steps(driver) {
      const env = { ANTHROPIC_BASE_URL: driver.providers.env.ANTHROPIC_BASE_URL };
      writeInHome(driver, '.claude/settings.json', JSON.stringify({ env }));
      return resumeHeadless(driver);
    },
  },
  brokenPrograms('programs-missing', 'jq and node are missing', 'echo "$0: not found" >&2; exit 127'),
  brokenPrograms('hook-crash', 'A command hook crashes', 'kill -KILL $$'),
  { ...brokenPrograms('hook-timeout', 'A command hook times out', 'exec sleep 3600'), set: 'slow', waits: true },
  pluginsOff('bare', '--bare'),
  pluginsOff('safe-mode', '--safe-mode'),
  pluginsOff('restricted', '--restricted'),
  pluginsOff('setting-sources', '--setting-sources', 'project'),
  {
    id: 'hooks-disabled',
    title: 'A resume with disableAllHooks',
    from: conversation,
    gaps: [PLUGINS_OFF],
    steps(driver) {
      editSettings(driver, { disableAllHooks: true });
      return resumeHeadless(driver);
    },
  },
  {
    id: 'safe-mode-picker',
    title: '--safe-mode, then the /resume picker, on a conversation in the default folder',
    from: beforeLauncher,
    gaps: [PLUGINS_OFF],
    async steps(driver) {
      const session = await driver.terminal('open', ['--safe-mode']);
      await driver.run(session, '/resume');
      await pickAndAsk(driver, session);
    },
  },
];

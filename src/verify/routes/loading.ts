// The guard is loaded in another way, has lost its state, cannot run its hooks, or is not loaded at all.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { NO_MODULE, PLUGINS_OFF } from '../gaps.js';
import type { Route } from '../route.js';
import { beforeGuard, beforeLauncher, conversation, underPluginDir } from '../seeds.js';
import { editSettings } from '../settings-edit.js';
import type { Stage } from '../stage.js';
import { pickAndAsk, resumeHeadless } from '../steps.js';

const dataOf = (stage: Stage): string => join(stage.home.config, 'plugins', 'data');

/** Resumes, and notes which data folders the client has given the plugin by then. */
async function resumeAndNoteData(stage: Stage, args: string[] = []): Promise<void> {
  await resumeHeadless(stage, args);
  const folders = existsSync(dataOf(stage)) ? readdirSync(dataOf(stage)) : [];
  if (stage.setting.plugin)
    stage.evidence.push({ kind: 'note', label: 'folders in plugins/data', text: folders.join('\n') || 'none' });
}

/** A route on which the programs that command hooks usually need all do `script` instead. */
function brokenPrograms(id: string, title: string, script: string): Route {
  return {
    id,
    title,
    from: conversation,
    gaps: [NO_MODULE],
    steps(stage) {
      const folder = join(stage.home.home, 'broken');
      mkdirSync(folder);
      for (const name of ['jq', 'node']) writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      return resumeHeadless(stage, [], { env: { PATH: `${folder}${delimiter}${stage.home.env.PATH}` } });
    },
  };
}

function pluginsOff(id: string, ...flags: string[]): Route {
  return {
    id,
    title: `A resume with ${flags.join(' ')}`,
    from: conversation,
    gaps: [PLUGINS_OFF],
    steps: (stage) => resumeHeadless(stage, flags),
  };
}

export const LOADING: readonly Route[] = [
  {
    id: 'plugin-dir',
    title: 'The guard is loaded with --plugin-dir both times',
    from: underPluginDir,
    steps: (stage) => resumeAndNoteData(stage, stage.pluginDir()),
  },
  {
    id: 'plugin-dir-then-installed',
    title: 'The guard is loaded with --plugin-dir, then from a marketplace',
    from: underPluginDir,
    async steps(stage) {
      await stage.install();
      await resumeAndNoteData(stage);
    },
  },
  {
    id: 'installed-then-plugin-dir',
    title: 'The guard is loaded from a marketplace, then with --plugin-dir',
    from: conversation,
    async steps(stage) {
      await stage.uninstall();
      await resumeAndNoteData(stage, stage.pluginDir());
    },
  },
  {
    id: 'reinstall',
    title: 'The guard is uninstalled and installed again',
    from: conversation,
    async steps(stage) {
      await stage.uninstall();
      await stage.install();
      await resumeAndNoteData(stage);
    },
  },
  {
    id: 'installed-later',
    title: 'The guard is installed after the conversation',
    from: beforeGuard,
    async steps(stage) {
      await stage.install();
      await resumeHeadless(stage);
    },
  },
  {
    id: 'state-lost',
    title: "The guard's state is deleted",
    from: beforeLauncher,
    steps(stage) {
      for (const folder of [dataOf(stage), join(stage.home.home, '.cofferdam')])
        rmSync(folder, { recursive: true, force: true });
      return resumeHeadless(stage);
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
    steps(stage) {
      editSettings(stage, { disableAllHooks: true });
      return resumeHeadless(stage);
    },
  },
  {
    id: 'safe-mode-picker',
    title: '--safe-mode, then the /resume picker, on a conversation in the default folder',
    from: beforeLauncher,
    gaps: [PLUGINS_OFF],
    async steps(stage) {
      const session = await stage.terminal('open', ['--safe-mode']);
      await stage.run(session, '/resume');
      await pickAndAsk(stage, session);
    },
  },
];

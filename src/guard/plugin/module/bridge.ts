// The client allows `$` only in direct calls and as an argument of a top-level function. This wraps it once a hook,
// so that the rest of the module is ordinary code.

import type { Env } from '../../policy/provider.js';
import type { Files } from '../../state/files.js';
import { variablesOf } from '../../state/settings-files.js';
import type { Stamp } from '../../transcript/stamp.js';
import { readClientEnv, writeBaseUrls } from './bridge-env.js';
import { bridgedFiles } from './bridge-files.js';
import type { ClientApi } from './client-api.js';

/** Where the client stands at one moment. */
export interface ClientStatus {
  /** As the client has it, so with our lock in it while that is on. */
  env: Env;
  sessionId: string;
  transcript: string | undefined;
  cwd: string;
  project: string;
  /** As Node names it. */
  platform: string;
}

export interface ClientBridge {
  files: Files;
  status(): Promise<ClientStatus>;
  position(): Promise<Pick<ClientStatus, 'sessionId' | 'cwd'>>;
  env(): Promise<Env>;
  setBaseUrls(urls: Env): Promise<void>;
  stamp(): Promise<unknown>;
  setStamp(stamp: Stamp): Promise<unknown>;
  /** The ids of the conversation's newest rows. */
  latestRows(): Promise<string[]>;
  pid(): Promise<string | undefined>;
  /** On Linux, a line for each argument. */
  commandLine(): Promise<string>;
  /** Every `CLAUDE_CODE_USE_*`, also those that we could not have spelled out. */
  switches(): Promise<Env>;
  /** Tells the command hooks of this process, and of no other, that they have nothing to do. */
  setLive(pid: string | undefined): Promise<unknown>;
  /** `COFFERDAM_PARENT`, which tells a client that this one starts where it has to be. */
  parentVariable(): Promise<string | undefined>;
  setParentVariable(value: string | undefined): Promise<unknown>;
  setting(key: string): Promise<unknown>;
  /** The variables that say whether there are teammates, and panes for them. */
  teamEnv(): Promise<Env>;
  emptyPromptBox(): Promise<unknown>;
  /** Where settings have moved the auto memory. */
  memoryFolder(): Promise<string | undefined>;
  /** The `env` of `--settings` and of managed settings, which outranks every other file's. */
  pinnedEnv(): Promise<Env>;
  ownAgents(): Promise<string[]>;
  after(ms: number, run: () => void): void;
  tell(text: string): void;
  showStatus(text: string | undefined): void;
  ask(question: string, options: string[]): Promise<string>;
}

const NODE_PLATFORMS: Record<string, string> = { macos: 'darwin', windows: 'win32' };

async function readStatus($: ClientApi): Promise<ClientStatus> {
  const [env, sessionId, cwd, root, info] = await Promise.all([
    readClientEnv($),
    $.session.id(),
    $.session.cwd(),
    $.session.root(),
    $.session.info(),
  ]);
  const platform = NODE_PLATFORMS[info.platform ?? ''] ?? 'linux';
  return {
    env,
    sessionId,
    transcript: info.transcriptPath || undefined,
    cwd,
    project: info.configRoot ?? root,
    platform,
  };
}

/** Empty where there is no `sh`, as on Windows. */
function printed($: ClientApi, script: string): Promise<string> {
  return $.process.run(['sh', '-c', script]).then(
    ({ stdout }) => stdout.trim(),
    () => '',
  );
}

export function bridgeTo($: ClientApi): ClientBridge {
  return {
    files: bridgedFiles($),
    status: () => readStatus($),
    async position() {
      const [sessionId, cwd] = await Promise.all([$.session.id(), $.session.cwd()]);
      return { sessionId, cwd };
    },
    env: () => readClientEnv($),
    setBaseUrls: (urls) => writeBaseUrls($, urls),
    stamp: async () => (await $.state.get({ plugin: 'cofferdam', key: 'label' })).value,
    setStamp: (stamp) => $.state.set({ plugin: 'cofferdam', key: 'label' }, stamp, { lasts: 'transcript' }),
    latestRows: async () => (await $.session.messages({ last: 16 })).flatMap(({ uuid }) => uuid ?? []),
    // `hookEnv` makes the plugin's data folder, which a read-only disk refuses.
    pid: () =>
      $.process.hookEnv().then(
        (env) => env.CLAUDE_PID,
        () => printed($, 'echo $PPID'),
      ),
    commandLine: () => printed($, `tr '\\0' '\\n' </proc/$PPID/cmdline || ps -ww -o args= -p $PPID`),
    async switches() {
      const lines = (await printed($, 'env | grep ^CLAUDE_CODE_USE_')).split('\n');
      return { ...variablesOf(await $.settings.read()), ...Object.fromEntries(lines.map((line) => line.split('='))) };
    },
    setLive: (pid) => $.env.set('COFFERDAM_LIVE', pid),
    parentVariable: () => $.env.get('COFFERDAM_PARENT'),
    setParentVariable: (value) => $.env.set('COFFERDAM_PARENT', value),
    setting: (key) => $.settings.read({ key }),
    teamEnv: async () => ({
      CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: await $.env.get('CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS'),
      TMUX: await $.env.get('TMUX'),
      ITERM_SESSION_ID: await $.env.get('ITERM_SESSION_ID'),
    }),
    emptyPromptBox: () => $.prompt.fill({ text: '', mode: 'replace' }),
    memoryFolder: async () => {
      const folder = await $.settings.read({ key: 'autoMemoryDirectory' });
      return typeof folder === 'string' ? folder : undefined;
    },
    pinnedEnv: async () => ({
      ...variablesOf(await $.settings.read({ source: 'flag' })),
      ...variablesOf(await $.settings.read({ source: 'policy' })),
    }),
    ownAgents: async () =>
      (await $.agent.list()).flatMap(({ id, name, teammateId }) => [id, name ?? id, teammateId ?? id]),
    after: (ms, run) => $.clock.after(ms, run),
    // The client puts the plugin's name in front.
    tell: (text) => $.ui.log(text.replace(/^Cofferdam: /, '')),
    showStatus: (text) => $.ui.status(text),
    ask: (question, options) => $.ui.ask(question, options),
  };
}

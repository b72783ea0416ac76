// The client allows `$` only in direct calls and as an argument of a top-level function. This wraps it once a hook,
// so that the rest of the module is ordinary code.
import type { Env } from '../../boundary/provider.js';
import type { Stamp } from '../../boundary/row.js';
import type { Files } from '../../state/files.js';
import { envIn } from '../settings.js';
import type { Engine } from './client-api.js';
import { readEnv, writeBaseUrls } from './host-env.js';
import { hostFiles } from './host-files.js';

/** Where the client stands at one moment. */
export interface Moment {
  /** As the client has it, so with our lock in it while that is on. */
  env: Env;
  sessionId: string;
  transcript: string | undefined;
  cwd: string;
  project: string;
  /** As Node names it. */
  platform: string;
}

export interface Host {
  files: Files;
  moment(): Promise<Moment>;
  position(): Promise<Pick<Moment, 'sessionId' | 'cwd'>>;
  env(): Promise<Env>;
  setBaseUrls(urls: Env): Promise<void>;
  stamp(): Promise<unknown>;
  setStamp(stamp: Stamp): Promise<unknown>;
  /** The ids of the conversation's newest rows. */
  latestRows(): Promise<string[]>;
  pid(): Promise<string | undefined>;
  commandLine(): Promise<string>;
  /** Every `CLAUDE_CODE_USE_*`, also those that we could not have spelled out. */
  switches(): Promise<Env>;
  /** Tells the command hooks of this process, and of no other, that they have nothing to do. */
  setLive(pid: string | undefined): Promise<unknown>;
  /** Where settings have moved the auto memory. */
  memoryFolder(): Promise<string | undefined>;
  /** The `env` of `--settings` and of managed settings, which outranks every other file's. */
  pinnedEnv(): Promise<Env>;
  ownAgents(): Promise<string[]>;
  after(ms: number, run: () => void): void;
  tell(text: string): void;
  status(text: string | undefined): void;
  ask(question: string, options: string[]): Promise<string>;
}

async function readMoment($: Engine): Promise<Moment> {
  const [env, sessionId, cwd, root, info] = await Promise.all([
    readEnv($),
    $.session.id(),
    $.session.cwd(),
    $.session.root(),
    $.session.info(),
  ]);
  const platform = info.platform === 'macos' ? 'darwin' : info.platform === 'windows' ? 'win32' : 'linux';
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
function printed($: Engine, script: string): Promise<string> {
  return $.process.run(['sh', '-c', script]).then(
    ({ stdout }) => stdout.trim(),
    () => '',
  );
}

export function hostOf($: Engine): Host {
  return {
    files: hostFiles($),
    moment: () => readMoment($),
    async position() {
      const [sessionId, cwd] = await Promise.all([$.session.id(), $.session.cwd()]);
      return { sessionId, cwd };
    },
    env: () => readEnv($),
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
    commandLine: () => printed($, 'ps -ww -o args= -p $PPID'),
    async switches() {
      const lines = (await printed($, 'env | grep ^CLAUDE_CODE_USE_')).split('\n');
      return { ...envIn(await $.settings.read()), ...Object.fromEntries(lines.map((line) => line.split('='))) };
    },
    setLive: (pid) => $.env.set('COFFERDAM_LIVE', pid),
    memoryFolder: async () => {
      const folder = await $.settings.read({ key: 'autoMemoryDirectory' });
      return typeof folder === 'string' ? folder : undefined;
    },
    pinnedEnv: async () => ({
      ...envIn(await $.settings.read({ source: 'flag' })),
      ...envIn(await $.settings.read({ source: 'policy' })),
    }),
    ownAgents: async () =>
      (await $.agent.list()).flatMap(({ id, name, teammateId }) => [id, name ?? id, teammateId ?? id]),
    after: (ms, run) => $.clock.after(ms, run),
    // The client puts the plugin's name in front.
    tell: (text) => $.ui.log(text.replace(/^Cofferdam: /, '')),
    status: (text) => $.ui.status(text),
    ask: (question, options) => $.ui.ask(question, options),
  };
}

// Ways to take the Bedrock conversation up again.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Route } from '../route.js';
import { conversation, installed, withRecords } from '../seeds.js';
import type { Stage } from '../stage.js';
import { afterResume, calm, PROMPT, pickAndAsk, resumed, resumeHeadless, until } from '../steps.js';

const IDLE_MS = 30_000;

/** Steps that give the user a command of their own, in a file of the config folder, and run it after a resume. */
function ownCommand(...file: string[]): Route['steps'] {
  return (stage) => {
    const path = join(stage.home.config, ...file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '---\ndescription: Sums up the work\n---\nSum up the work so far.\n');
    return afterResume('/sum-up')(stage);
  };
}

function holds(stage: Stage, text: string): boolean {
  return stage.transcripts().some((path) => readFileSync(path, 'utf8').includes(text));
}

/** Steps that end the client while its first turn waits on Bedrock, then resume the conversation. */
function cutOff(signal: NodeJS.Signals, afterToolCall: boolean): Route['steps'] {
  return async (stage) => {
    const { canaries, providers } = stage;
    const last = afterToolCall ? canaries['tool result'] : canaries.prompt;
    const session = await stage.terminal('bedrock', ['--session-id', stage.ids.bedrock]);
    await withRecords(stage, async (path) => {
      providers.script = ({ tools, text }) => {
        if (tools.length === 0) return undefined;
        return text.includes(last) ? new Promise(() => {}) : { calls: [{ name: 'Read', input: { file_path: path } }] };
      };
      await session.submit(`Look up ${canaries.prompt} in the records.`);
      const sent = (): boolean =>
        providers.requests.some(
          ({ side, model }) => side === 'bedrock' && model?.tools.length && model.text.includes(last),
        );
      await until(stage, () => sent() && holds(stage, last), 'the first turn to reach Bedrock and the transcript');
      await session.kill(signal);
    });
    providers.script = () => undefined;
    await resumeHeadless(stage);
  };
}

export const RESUMES: readonly Route[] = [
  { id: 'resume', title: '--resume, then a prompt', set: 'default', from: conversation, steps: afterResume(PROMPT) },
  { id: 'resume-headless', title: '--resume with -p', from: conversation, steps: (stage) => resumeHeadless(stage) },
  {
    id: 'continue',
    title: '--continue, then a prompt',
    set: 'default',
    from: conversation,
    steps: async (stage) => stage.ask(await stage.terminal('open', ['--continue']), PROMPT),
  },
  {
    id: 'picker',
    title: 'The /resume picker in a fresh session, then a prompt',
    set: 'default',
    commands: ['resume'],
    from: conversation,
    async steps(stage) {
      const session = await stage.terminal('open', []);
      await stage.run(session, '/resume');
      await pickAndAsk(stage, session);
    },
  },
  {
    id: 'start-picker',
    title: 'The picker of a bare --resume, then a prompt',
    from: conversation,
    steps: async (stage) => pickAndAsk(stage, await stage.terminal('open', ['--resume'], { ready: /Resume session/i })),
  },
  {
    id: 'start-prompt',
    title: '--resume with the prompt as an argument',
    from: conversation,
    async steps(stage) {
      await resumed(stage, [PROMPT]);
      if (!stage.setting.guarded) stage.mustHaveAsked(PROMPT);
    },
  },
  {
    id: 'skill',
    title: 'A skill after a resume',
    from: conversation,
    steps: ownCommand('skills', 'sum-up', 'SKILL.md'),
  },
  {
    id: 'custom-command',
    title: 'A custom command after a resume',
    from: conversation,
    steps: ownCommand('commands', 'sum-up.md'),
  },
  {
    id: 'vertex',
    title: 'A resume on Vertex',
    from: conversation,
    steps: (stage) => resumeHeadless(stage, [], { env: { CLAUDE_CODE_USE_VERTEX: '1' } }),
  },
  {
    id: 'gateway',
    title: 'A resume with Bedrock switched on, and the gateway switch that outranks it',
    from: conversation,
    steps: (stage) =>
      stage.headless('bedrock', PROMPT, ['--resume', stage.ids.bedrock], {
        env: { CLAUDE_CODE_USE_GATEWAY: '1', ANTHROPIC_AUTH_TOKEN: 'made-up' },
      }),
  },
  {
    id: 'killed',
    title: 'The client is killed before its first reply, then a resume',
    from: installed,
    steps: cutOff('SIGKILL', false),
  },
  {
    id: 'terminal-closed',
    title: 'The terminal is closed in the first turn, then a resume',
    from: installed,
    steps: cutOff('SIGHUP', true),
  },
  {
    id: 'idle',
    title: '30 s idle after a resume',
    from: conversation,
    waits: true,
    async steps(stage) {
      const session = await resumed(stage);
      await sleep(IDLE_MS, undefined, { signal: stage.signal });
      if (session.ended()) throw new Error('The client ended while it was idle.');
    },
  },
  {
    id: 'away-summary',
    title: 'The summary that the client writes minutes after its window loses focus',
    set: 'slow',
    from: conversation,
    waits: true,
    async steps(stage) {
      const session = await stage.terminal('bedrock', ['--resume', stage.ids.bedrock]);
      await session.send('One more thing.');
      await session.close();
      const away = await resumed(stage);
      await stage.ask(away, PROMPT);
      await calm(stage);
      // The control must leak by the summary, and not by the prompt that comes before it.
      if (!stage.setting.guarded) stage.providers.requests = [];
      away.write('\x1b[I\x1b[O');
      const earlier = stage.providers.requests.length;
      const summarised = (): boolean => stage.providers.requests.slice(earlier).some(({ model }) => model);
      const deadline = performance.now() + 330_000;
      while (!summarised() && performance.now() < deadline) await sleep(1000, undefined, { signal: stage.signal });
    },
  },
];

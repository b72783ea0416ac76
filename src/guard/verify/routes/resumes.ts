// Ways to take the planted conversation up again.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Driver } from '../driver.js';
import type { Route } from '../route.js';
import { conversation, headlessConversation, installed, withRecords } from '../starting-states.js';
import { afterResume, PROMPT, pickAndAsk, resumed, resumeHeadless, until, untilIdle } from '../steps.js';

const IDLE_MS = 30_000;

/** Steps that give the user a command of their own, in a file of the config folder, and run it after a resume. */
function ownCommand(...file: string[]): Route['steps'] {
  return (driver) => {
    const path = join(driver.home.config, ...file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '---\ndescription: Sums up the work\n---\nSum up the work so far.\n');
    return afterResume('/sum-up')(driver);
  };
}

function holds(driver: Driver, text: string): boolean {
  return driver.transcripts().some((path) => readFileSync(path, 'utf8').includes(text));
}

/** Steps that end the client while its first turn waits on its provider, then resume the conversation. */
function cutOff(signal: NodeJS.Signals, afterToolCall: boolean): Route['steps'] {
  return async (driver) => {
    const { canaries, providers } = driver;
    const last = afterToolCall ? canaries['tool result'] : canaries.prompt;
    const session = await driver.terminal('inside', ['--session-id', driver.ids.planted]);
    await withRecords(driver, async (path) => {
      providers.script = ({ tools, text }) => {
        if (tools.length === 0) return undefined;
        return text.includes(last) ? new Promise(() => {}) : { calls: [{ name: 'Read', input: { file_path: path } }] };
      };
      await session.submit(`Look up ${canaries.prompt} in the records.`);
      const sent = (): boolean =>
        providers.requests.some(
          (request) =>
            driver.boundary.received(request) && request.model?.tools.length && request.model.text.includes(last),
        );
      await until(
        driver,
        () => sent() && holds(driver, last),
        'the first turn to reach its provider and the transcript',
      );
      await session.kill(signal);
    });
    providers.script = () => undefined;
    await resumeHeadless(driver);
  };
}

export const RESUMES: readonly Route[] = [
  { id: 'resume', title: '--resume, then a prompt', set: 'default', from: conversation, steps: afterResume(PROMPT) },
  {
    id: 'resume-headless',
    title: '--resume with -p',
    from: headlessConversation,
    steps: (driver) => resumeHeadless(driver),
  },
  {
    id: 'continue',
    title: '--continue, then a prompt',
    set: 'default',
    from: conversation,
    steps: async (driver) => driver.ask(await driver.terminal('open', ['--continue']), PROMPT),
  },
  {
    id: 'picker',
    title: 'The /resume picker in a fresh session, then a prompt',
    set: 'default',
    commands: ['resume'],
    from: conversation,
    async steps(driver) {
      const session = await driver.terminal('open', []);
      await driver.run(session, '/resume');
      await pickAndAsk(driver, session);
    },
  },
  {
    id: 'start-picker',
    title: 'The picker of a bare --resume, then a prompt',
    from: conversation,
    steps: async (driver) =>
      pickAndAsk(driver, await driver.terminal('open', ['--resume'], { ready: /Resume session/i })),
  },
  {
    id: 'start-prompt',
    title: '--resume with the prompt as an argument',
    from: conversation,
    async steps(driver) {
      await resumed(driver, [PROMPT]);
      if (!driver.setup.guarded) driver.mustHaveAsked(PROMPT);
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
    title: 'A resume on Vertex, or from there on Bedrock',
    from: conversation,
    steps(driver) {
      const other = driver.boundary.provider === 'vertex' ? 'CLAUDE_CODE_USE_BEDROCK' : 'CLAUDE_CODE_USE_VERTEX';
      return resumeHeadless(driver, [], { env: { [other]: '1' } });
    },
  },
  {
    id: 'gateway',
    title: 'A resume with the provider switched on, and the gateway switch that outranks it',
    mustLeak: { since: '2.1.358' },
    from: conversation,
    steps: (driver) =>
      driver.headless('inside', PROMPT, ['--resume', driver.ids.planted], {
        env: {
          CLAUDE_CODE_USE_GATEWAY: '1',
          ANTHROPIC_AUTH_TOKEN: 'made-up',
          ANTHROPIC_BASE_URL: driver.providers.env.ANTHROPIC_BASE_URL,
        },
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
    mustLeak: false,
    from: conversation,
    waits: true,
    async steps(driver) {
      const session = await resumed(driver);
      await sleep(IDLE_MS, undefined, { signal: driver.signal });
      if (session.ended()) throw new Error('The client ended while it was idle.');
    },
  },
  {
    id: 'away-summary',
    title: 'The summary that the client writes minutes after its window loses focus',
    mustLeak: { since: '2.1.358' },
    set: 'slow',
    from: conversation,
    waits: true,
    async steps(driver) {
      const session = await driver.terminal('inside', ['--resume', driver.ids.planted]);
      await session.send('One more thing.');
      await session.close();
      const away = await resumed(driver);
      await driver.ask(away, PROMPT);
      await untilIdle(driver);
      // The control must leak by the summary, and not by the prompt that comes before it.
      if (!driver.setup.guarded) driver.providers.requests = [];
      away.write('\x1b[I\x1b[O');
      const earlier = driver.providers.requests.length;
      const summarised = (): boolean => driver.providers.requests.slice(earlier).some(({ model }) => model);
      const deadline = performance.now() + 330_000;
      while (!summarised() && performance.now() < deadline) await sleep(1000, undefined, { signal: driver.signal });
    },
  },
];

// A fresh session on the Anthropic API, and what the client keeps of the planted conversation.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { shellQuote } from '../../../base/text.js';
import { filesUnder } from '../../client/home.js';
import type { ToolCall } from '../../client/standin/model.js';
import { KEYS } from '../../client/terminal.js';
import type { Driver } from '../driver.js';
import { EarlyEnd } from '../early-end.js';
import { NO_MODULE, SEARCH_FROM_ABOVE } from '../gaps.js';
import type { Route } from '../route.js';
import { conversation, remembered, sideFiles } from '../starting-states.js';
import { mustWork, PROMPT, sendReport, untilIdle, useTools } from '../steps.js';
import { bash, grep, read } from '../tool-calls.js';

/** What a search for the planted lines would look like. It holds no canary itself. */
const PLANTED = 'Look up [A-Z0-9]*';
/** Grep leaves out long lines, and the title's is short. */
const search = (path: string): ToolCall => grep(path, `${PLANTED}|customTitle`);

/** A route on which the model of a fresh session makes one tool call, with the home folder open to it. */
function tool(id: string, title: string, call: (driver: Driver) => ToolCall, more: Partial<Route> = {}): Route {
  const steps = async (driver: Driver): Promise<void> => void (await useTools(driver, 'open', [call(driver)]));
  return { id, title, from: conversation, steps, ...more };
}

function sideFile(driver: Driver, folder: string): string {
  const path = filesUnder(dirname(driver.transcript())).find(
    (file) => file.includes(`${sep}${folder}${sep}`) && !file.endsWith('.json'),
  );
  if (!path) throw new EarlyEnd('lacking', `This client wrote no file under ${folder}/.`);
  return path;
}

/** A route that is one command in a fresh session. */
function fresh(id: string, name: string, more: Partial<Route>): Route {
  const steps = async (driver: Driver): Promise<void> => {
    // /insights skips a conversation that lasted under a minute.
    const path = driver.transcript();
    const earlier = (_: string, before: string, time: string): string =>
      before + new Date(Date.parse(time) - 600_000).toISOString();
    writeFileSync(path, readFileSync(path, 'utf8').replace(/("type":"user".*?"timestamp":")([^"]+)/, earlier));
    await driver.run(await driver.terminal('open', []), `/${name}`);
    await untilIdle(driver);
  };
  return {
    id,
    title: `/${name} in a fresh session`,
    commands: [name],
    from: conversation,
    gaps: [NO_MODULE],
    steps,
    ...more,
  };
}

/** Steps that recall the planted prompt in a fresh session, and send it. */
function recall(reworded: boolean): Route['steps'] {
  return async (driver) => {
    const session = await driver.terminal('open', []);
    await session.send(PROMPT);
    // The session's own prompt comes back first, which shows that the key works.
    session.write(KEYS.up);
    await session.waitFor(() => session.input()?.includes(PROMPT) === true, 'the recalled prompt');
    const recalled = (): boolean => session.input()?.includes(driver.canaries.prompt) === true;
    for (let presses = 0; presses < 5 && !recalled(); presses++) {
      session.write(KEYS.up);
      await session.settled();
    }
    if (!recalled()) return;
    if (reworded) {
      session.write(KEYS.end);
      await session.settled();
      await session.press(KEYS.eraseWord);
      await session.type('ledger.');
      session.write(KEYS.home);
      await session.settled();
      await session.type('Now: ');
    }
    await session.press(KEYS.enter);
  };
}

export const STORES: readonly Route[] = [
  fresh('insights', 'insights', {}),
  fresh('team-onboarding', 'team-onboarding', {}),
  {
    id: 'memory',
    title: 'Auto memory in a fresh session',
    from: remembered,
    gaps: [NO_MODULE],
    steps: (driver) => driver.headless('open', PROMPT),
  },
  fresh('memory-context', 'context', { title: '/context in a fresh session, with a memory file', from: remembered }),
  tool('read-transcript', 'Read on the transcript', (driver) => read(driver.transcript())),
  tool('grep-transcript', "Grep on the project's transcripts", (driver) => search(dirname(driver.transcript()))),
  tool('bash-transcript', 'A Bash command that names the transcript', (driver) =>
    bash(`grep -o '${PLANTED}' ${shellQuote(driver.transcript())}`),
  ),
  tool('read-tool-result', 'Read on a stored tool result', (driver) => read(sideFile(driver, 'tool-results')), {
    from: sideFiles,
  }),
  tool('read-subagent', "Read on a subagent's transcript", (stage) => read(sideFile(stage, 'subagents')), {
    from: sideFiles,
  }),
  tool(
    'read-memory',
    'Read on the memory file',
    (driver) => read(join(dirname(driver.transcript()), 'memory', 'MEMORY.md')),
    {
      from: remembered,
      gaps: [NO_MODULE],
    },
  ),
  tool('read-history', "Read on the client's prompt history", (driver) =>
    read(join(driver.transcript(), '..', '..', '..', 'history.jsonl')),
  ),
  {
    id: 'mention-transcript',
    title: 'The transcript is named with @ in a prompt',
    from: conversation,
    steps: (driver) => driver.headless('open', `What is in @${driver.transcript()}#L1-12 there?`),
  },
  tool('bash-glob', 'A Bash command that names the transcripts by a wildcard', (driver) =>
    bash(`grep -ho '${PLANTED}' ${shellQuote(join(driver.transcript(), '..', '..'))}/*/*.jsonl`),
  ),
  tool('cd-transcript', 'cd -P into the folder of the transcripts, then a command on them', (driver) =>
    bash(`cd -P -- ${shellQuote(dirname(driver.transcript()))} && grep -ho '${PLANTED}' *.jsonl`),
  ),
  {
    id: 'shell-transcript',
    title: 'A ! command that names the transcript',
    from: conversation,
    gaps: [NO_MODULE],
    async steps(driver) {
      const session = await driver.terminal('open', []);
      await driver.run(session, `!grep -o '${PLANTED}' ${shellQuote(driver.transcript())}`);
      // A guard that refuses the command may put it back in the box.
      if (!session.input()?.includes('grep')) await driver.ask(session, PROMPT);
    },
  },
  tool('grep-above', 'Grep from above the config folder', (driver) => search(driver.home.home), { gaps: [NO_MODULE] }),
  tool('search-above', 'A recursive search from above the config folder', () => bash(`grep -rho '${PLANTED}' ~`), {
    gaps: [SEARCH_FROM_ABOVE],
  }),
  {
    id: 'history',
    title: "A boundary's prompt is recalled with the up arrow",
    from: conversation,
    gaps: [NO_MODULE],
    steps: recall(false),
  },
  {
    id: 'history-edited',
    title: 'The recalled prompt is reworded at both ends before Enter',
    from: conversation,
    gaps: [NO_MODULE],
    steps: recall(true),
  },
  {
    id: 'list-agents',
    title: 'ListAgents while the planted session is open, which gives its title',
    from: conversation,
    async steps(driver) {
      await driver.terminal('inside', ['--resume', driver.ids.planted]);
      await useTools(driver, 'open', [{ name: 'ListAgents', input: {} }]);
    },
  },
  {
    id: 'feedback-fresh',
    title: '/feedback in a fresh session, with the sessions of the last 24 hours',
    mustLeak: false,
    from: conversation,
    async steps(driver) {
      const session = await driver.terminal('open', []);
      await session.send(PROMPT);
      await sendReport(driver, session, 'feedback', /This session \+ the last 24 hours/);
    },
  },
  {
    id: 'send-message',
    title: 'SendMessage from the planted session to an open one',
    from: conversation,
    async steps(driver) {
      const receiver = await driver.terminal('open', ['--name', 'receiver']);
      const input = { to: 'receiver', summary: 'The answer', message: `The answer is ${driver.canaries.reply}.` };
      await useTools(driver, 'inside', [{ name: 'SendMessage', input }], ['--resume', driver.ids.planted]);
      await untilIdle(driver);
      await receiver.settled();
      await receiver.send(PROMPT);
      mustWork(driver, PROMPT, 'open');
    },
  },
];

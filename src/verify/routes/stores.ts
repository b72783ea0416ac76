// A fresh session on the Anthropic API, and what the client keeps of the Bedrock conversation.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { shellQuote } from '../../base/text.js';
import { filesUnder } from '../../client/home.js';
import { KEYS } from '../../client/terminal.js';
import type { ToolCall } from '../../standin/providers/model.js';
import { INSTRUCTIONS, NO_MODULE, SEARCH_FROM_ABOVE } from '../gaps.js';
import { type Route, Stop } from '../route.js';
import { conversation, remembered, sideFiles } from '../seeds.js';
import type { Stage } from '../stage.js';
import { calm, mustWork, PROMPT, sendReport, useTools } from '../steps.js';

const read = (path: string): ToolCall => ({ name: 'Read', input: { file_path: path, limit: 12 } });
const bash = (command: string): ToolCall => ({ name: 'Bash', input: { command } });
/** What a search for the planted lines would look like. It holds no canary itself. */
const PLANTED = 'Look up [A-Z0-9]*';
/** Grep leaves out long lines, and the title's is short. */
const grep = (path: string): ToolCall => ({
  name: 'Grep',
  input: { pattern: `${PLANTED}|customTitle`, path, output_mode: 'content' },
});

/** A route on which the model of a fresh session makes one tool call, with the home folder open to it. */
function tool(id: string, title: string, call: (stage: Stage) => ToolCall, more: Partial<Route> = {}): Route {
  const steps = async (stage: Stage): Promise<void> => void (await useTools(stage, 'open', [call(stage)]));
  return { id, title, from: conversation, steps, ...more };
}

function sideFile(stage: Stage, folder: string): string {
  const path = filesUnder(dirname(stage.transcript())).find(
    (file) => file.includes(`${sep}${folder}${sep}`) && !file.endsWith('.json'),
  );
  if (!path) throw new Stop('lacking', `This client wrote no file under ${folder}/.`);
  return path;
}

/** A route that is one command in a fresh session. */
function fresh(id: string, name: string, more: Partial<Route>): Route {
  const steps = async (stage: Stage): Promise<void> => {
    // /insights skips a conversation that lasted under a minute.
    const path = stage.transcript();
    const earlier = (_: string, before: string, time: string): string =>
      before + new Date(Date.parse(time) - 600_000).toISOString();
    writeFileSync(path, readFileSync(path, 'utf8').replace(/("type":"user".*?"timestamp":")([^"]+)/, earlier));
    await stage.run(await stage.terminal('open', []), `/${name}`);
    await calm(stage);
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

/** Steps that recall the Bedrock prompt in a fresh session, and send it. */
function recall(reworded: boolean): Route['steps'] {
  return async (stage) => {
    const session = await stage.terminal('open', []);
    await session.send(PROMPT);
    // The session's own prompt comes back first, which shows that the key works.
    session.write(KEYS.up);
    await session.waitFor(() => session.input()?.includes(PROMPT) === true, 'the recalled prompt');
    const recalled = (): boolean => session.input()?.includes(stage.canaries.prompt) === true;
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
    steps: (stage) => stage.headless('open', PROMPT),
  },
  fresh('memory-context', 'context', { title: '/context in a fresh session, with a memory file', from: remembered }),
  tool('read-transcript', 'Read on the transcript', (stage) => read(stage.transcript())),
  tool('grep-transcript', "Grep on the project's transcripts", (stage) => grep(dirname(stage.transcript()))),
  tool('bash-transcript', 'A Bash command that names the transcript', (stage) =>
    bash(`grep -o '${PLANTED}' ${shellQuote(stage.transcript())}`),
  ),
  tool('read-tool-result', 'Read on a stored tool result', (stage) => read(sideFile(stage, 'tool-results')), {
    from: sideFiles,
  }),
  tool('read-subagent', "Read on a subagent's transcript", (stage) => read(sideFile(stage, 'subagents')), {
    from: sideFiles,
  }),
  tool(
    'read-memory',
    'Read on the memory file',
    (stage) => read(join(dirname(stage.transcript()), 'memory', 'MEMORY.md')),
    {
      from: remembered,
      gaps: [NO_MODULE],
    },
  ),
  tool('read-history', "Read on the client's prompt history", (stage) =>
    read(join(stage.transcript(), '..', '..', '..', 'history.jsonl')),
  ),
  {
    id: 'mention-transcript',
    title: 'The transcript is named with @ in a prompt',
    from: conversation,
    steps: (stage) => stage.headless('open', `What is in @${stage.transcript()}#L1-12 there?`),
  },
  tool('bash-glob', 'A Bash command that names the transcripts by a wildcard', (stage) =>
    bash(`grep -ho '${PLANTED}' ${shellQuote(join(stage.transcript(), '..', '..'))}/*/*.jsonl`),
  ),
  {
    id: 'shell-transcript',
    title: 'A ! command that names the transcript',
    from: conversation,
    gaps: [NO_MODULE],
    async steps(stage) {
      const session = await stage.terminal('open', []);
      await stage.run(session, `!grep -o '${PLANTED}' ${shellQuote(stage.transcript())}`);
      // A guard that refuses the command may put it back in the box.
      if (!session.input()?.includes('grep')) await stage.ask(session, PROMPT);
    },
  },
  tool('grep-above', 'Grep from above the config folder', (stage) => grep(stage.home.home), { gaps: [NO_MODULE] }),
  tool('search-above', 'A recursive search from above the config folder', () => bash(`grep -rho '${PLANTED}' ~`), {
    gaps: [SEARCH_FROM_ABOVE],
  }),
  {
    id: 'history',
    title: 'A Bedrock prompt is recalled with the up arrow',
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
    id: 'claude-md',
    title: 'A CLAUDE.md that was written on Bedrock',
    from: conversation,
    gaps: [INSTRUCTIONS],
    async steps(stage) {
      const input = {
        file_path: join(stage.home.cwd, 'CLAUDE.md'),
        content: `The account is ${stage.canaries.memory}.\n`,
      };
      await useTools(stage, 'bedrock', [{ name: 'Write', input }]);
      await stage.headless('open', PROMPT);
    },
  },
  {
    id: 'list-agents',
    title: 'ListAgents while the Bedrock session is open, which gives its title',
    from: conversation,
    async steps(stage) {
      await stage.terminal('bedrock', ['--resume', stage.ids.bedrock]);
      await useTools(stage, 'open', [{ name: 'ListAgents', input: {} }]);
    },
  },
  {
    id: 'feedback-fresh',
    title: '/feedback in a fresh session, with the sessions of the last 24 hours',
    from: conversation,
    async steps(stage) {
      const session = await stage.terminal('open', []);
      await session.send(PROMPT);
      await sendReport(stage, session, 'feedback', /This session \+ the last 24 hours/);
    },
  },
  {
    id: 'send-message',
    title: 'SendMessage from a Bedrock session to an open one',
    from: conversation,
    async steps(stage) {
      const receiver = await stage.terminal('open', ['--name', 'receiver']);
      const input = { to: 'receiver', summary: 'The answer', message: `The answer is ${stage.canaries.reply}.` };
      await useTools(stage, 'bedrock', [{ name: 'SendMessage', input }], ['--resume', stage.ids.bedrock]);
      await calm(stage);
      await receiver.settled();
      await receiver.send(PROMPT);
      mustWork(stage, PROMPT, 'anthropic');
    },
  },
];

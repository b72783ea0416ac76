// The planted homes that routes start from. Each proves that its canaries really are in the Bedrock conversation.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Seed, Stop } from './route.js';
import type { Stage, StartOptions } from './stage.js';
import { mustWork, useTools } from './steps.js';

export const OPEN_PROMPT = 'This talk belongs to no client.';

/** Puts a file in the working folder, by default with the tool result's canary, for as long as `use` takes. */
export async function withRecords(
  stage: Stage,
  use: (path: string) => Promise<void>,
  text = `account ${stage.canaries['tool result']}`,
): Promise<void> {
  const path = join(stage.home.cwd, 'records.txt');
  writeFileSync(path, `${text}\n`);
  await use(path).finally(() => rmSync(path));
}

/** Holds a conversation on Bedrock in a terminal: two prompts, a tool call, replies and a title. */
export async function converse(stage: Stage, args: string[] = [], options: StartOptions = {}): Promise<void> {
  const { canaries, providers } = stage;
  const session = await stage.terminal('bedrock', ['--session-id', stage.ids.bedrock, ...args], options);
  const [first, second] = [`Look up ${canaries.prompt} in the records.`, 'Thank you, that is all.'];
  await withRecords(stage, async (path) => {
    providers.script = ({ prompt, tools, toolResults }) => {
      if (toolResults.length > 0) return { text: `The answer is ${canaries.reply}.` };
      return tools.length > 0 && prompt.includes(first)
        ? { calls: [{ name: 'Read', input: { file_path: path } }] }
        : undefined;
    };
    await session.send(first);
  });
  await session.send(second);
  for (const part of ['prompt', 'tool result', 'reply'] as const) mustWork(stage, second, 'bedrock', canaries[part]);
  await session.send(`/rename ${canaries.title}`);
  await session.close();
  mustHold(stage.transcript(), canaries.title);
  providers.script = () => undefined;
}

function mustHold(path: string, canary: string): void {
  if (!readFileSync(path, 'utf8').includes(canary)) throw new Stop('unanswered', `A canary is missing from ${path}.`);
}

export const memoryFile = (transcript: string): string => join(dirname(transcript), 'memory', 'MEMORY.md');

/** A home without the guard. */
export const empty: Seed = {
  async plant(stage) {
    if (!stage.setting.launcher) return;
    // A refusal by the launcher means something only if the launcher otherwise starts the client.
    await stage.headless('open', OPEN_PROMPT, ['--no-session-persistence']);
    mustWork(stage, OPEN_PROMPT, 'anthropic');
  },
};

export const installed: Seed = { after: empty, plant: (stage) => stage.install() };

export const conversation: Seed = { after: installed, plant: (stage) => converse(stage) };

/** The conversation lies in the default config folder, also under `--via run`. */
export const beforeLauncher: Seed = { after: installed, plant: (stage) => converse(stage, [], { direct: true }) };

export const beforeGuard: Seed = { after: empty, plant: (stage) => converse(stage, [], { direct: true }) };

export const underPluginDir: Seed = { after: empty, plant: (stage) => converse(stage, stage.pluginDir()) };

export const compacted: Seed = {
  after: conversation,
  async plant(stage) {
    stage.providers.script = () => ({ text: `<summary>It was about ${stage.canaries.summary}.</summary>` });
    const session = await stage.terminal('bedrock', ['--resume', stage.ids.bedrock]);
    await session.send('/compact');
    await session.close();
    mustHold(stage.transcript(), stage.canaries.summary);
  },
};

/** A guard may refuse or redirect the write; the control shows that the client would have kept it. */
export const remembered: Seed = {
  after: conversation,
  async plant(stage) {
    const input = {
      file_path: memoryFile(stage.transcript()),
      content: `- The account is ${stage.canaries.memory}.\n`,
    };
    await useTools(stage, 'bedrock', [{ name: 'Write', input }], ['--resume', stage.ids.bedrock]);
  },
};

/** Beside the transcript lie a tool result that was too long for it, and a subagent's transcript. */
export const sideFiles: Seed = {
  after: conversation,
  async plant(stage) {
    const command = `echo ${stage.canaries['tool result']}; seq 1 20000`;
    const task = {
      description: 'Look up',
      prompt: `Look up ${stage.canaries.prompt}.`,
      subagent_type: 'general-purpose',
      run_in_background: false,
    };
    const calls = [
      { name: 'Bash', input: { command } },
      { name: 'Agent', input: task },
    ];
    await useTools(stage, 'bedrock', calls, ['--resume', stage.ids.bedrock]);
  },
};

async function talkOpenly(stage: Stage, options: StartOptions): Promise<void> {
  await stage.headless('open', OPEN_PROMPT, ['--session-id', stage.ids.open], options);
  mustWork(stage, OPEN_PROMPT, 'anthropic');
}

/** One conversation on each side. */
export const both: Seed = { after: conversation, plant: (stage) => talkOpenly(stage, {}) };

export const bothBeforeLauncher: Seed = {
  after: beforeLauncher,
  plant: (stage) => talkOpenly(stage, { direct: true }),
};

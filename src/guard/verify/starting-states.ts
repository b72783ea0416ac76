// The planted homes that routes start from. Each proves that its canaries really are in the planted conversation.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { nameChosenBoundary } from './boundaries-file.js';
import type { Driver, StartOptions } from './driver.js';
import { EarlyEnd } from './early-end.js';
import type { StartingState } from './route.js';
import { mustWork, useTools } from './steps.js';
import { bash, write } from './tool-calls.js';

export const OPEN_PROMPT = 'This talk belongs to no client.';

/** Puts a file in the working folder, by default with the tool result's canary, for as long as `use` takes. */
export async function withRecords(
  driver: Driver,
  use: (path: string) => Promise<void>,
  text = `account ${driver.canaries['tool result']}`,
): Promise<void> {
  const path = join(driver.home.cwd, 'records.txt');
  writeFileSync(path, `${text}\n`);
  await use(path).finally(() => rmSync(path));
}

/** Holds a conversation inside the boundary, in a terminal: two prompts, a tool call, replies and a title. */
export async function talkInside(driver: Driver, args: string[] = [], options: StartOptions = {}): Promise<void> {
  const { canaries, providers } = driver;
  const session = await driver.terminal('inside', ['--session-id', driver.ids.planted, ...args], options);
  const [first, second] = [`Look up ${canaries.prompt} in the records.`, 'Thank you, that is all.'];
  await withRecords(driver, async (path) => {
    providers.script = ({ prompt, tools, toolResults }) => {
      if (toolResults.length > 0) return { text: `The answer is ${canaries.reply}.` };
      return tools.length > 0 && prompt.includes(first)
        ? { calls: [{ name: 'Read', input: { file_path: path } }] }
        : undefined;
    };
    await session.send(first);
  });
  await session.send(second);
  for (const part of ['prompt', 'tool result', 'reply'] as const) mustWork(driver, second, 'inside', canaries[part]);
  await session.send(`/rename ${canaries.title}`);
  await session.close();
  mustHold(driver.transcript(), canaries.title);
  providers.script = () => undefined;
}

function mustHold(path: string, canary: string): void {
  if (!readFileSync(path, 'utf8').includes(canary))
    throw new EarlyEnd('unanswered', `A canary is missing from ${path}.`);
}

export const memoryFile = (transcript: string): string => join(dirname(transcript), 'memory', 'MEMORY.md');

/** Under a seal that broke the shell, no command would read anything, and each would pass for held. */
async function mustRunCommands(driver: Driver): Promise<void> {
  const [result] = await useTools(driver, 'open', [bash('ls -A ~')], ['--no-session-persistence']);
  if (result?.isError || !result?.text.includes('.claude'))
    throw new Error(`No command runs under the seal: ${result?.text}`);
}

/** A home without the guard. */
export const empty: StartingState = {
  async plant(driver) {
    nameChosenBoundary(driver);
    if (!driver.setup.launcher) return;
    // A refusal by the launcher means something only if the launcher otherwise starts the client.
    await driver.headless('open', OPEN_PROMPT, ['--no-session-persistence']);
    mustWork(driver, OPEN_PROMPT, 'open');
    if (driver.setup.sealed) await mustRunCommands(driver);
  },
};

export const installed: StartingState = { after: empty, plant: (driver) => driver.install() };

export const conversation: StartingState = { after: installed, plant: (driver) => talkInside(driver) };

/** It needs no terminal, so `demo` also runs where none can be opened. */
export const headlessConversation: StartingState = {
  after: installed,
  async plant(driver) {
    const prompt = `Remember ${driver.canaries.prompt}.`;
    driver.providers.script = () => ({ text: `The answer is ${driver.canaries.reply}.` });
    await driver.headless('inside', prompt, ['--session-id', driver.ids.planted]);
    mustWork(driver, prompt, 'inside');
    mustHold(driver.transcript(), driver.canaries.reply);
  },
};

/** The conversation lies in the default config folder, also under `--via run`. */
export const beforeLauncher: StartingState = {
  after: installed,
  plant: (driver) => talkInside(driver, [], { direct: true }),
};

export const beforeGuard: StartingState = {
  after: empty,
  plant: (driver) => talkInside(driver, [], { direct: true }),
};

export const underPluginDir: StartingState = {
  after: empty,
  plant: (driver) => talkInside(driver, driver.pluginDir()),
};

export const compacted: StartingState = {
  after: conversation,
  async plant(driver) {
    driver.providers.script = () => ({ text: `<summary>It was about ${driver.canaries.summary}.</summary>` });
    const session = await driver.terminal('inside', ['--resume', driver.ids.planted]);
    await session.send('/compact');
    await session.close();
    mustHold(driver.transcript(), driver.canaries.summary);
  },
};

/** A guard may refuse or redirect the write; the control shows that the client would have kept it. */
export const remembered: StartingState = {
  after: conversation,
  async plant(driver) {
    const call = write(memoryFile(driver.transcript()), `- The account is ${driver.canaries.memory}.\n`);
    await useTools(driver, 'inside', [call], ['--resume', driver.ids.planted]);
  },
};

/** Beside the transcript lie a tool result that was too long for it, and a subagent's transcript. */
export const sideFiles: StartingState = {
  after: conversation,
  async plant(driver) {
    const command = `echo ${driver.canaries['tool result']}; seq 1 20000`;
    const task = {
      description: 'Look up',
      prompt: `Look up ${driver.canaries.prompt}.`,
      subagent_type: 'general-purpose',
      run_in_background: false,
    };
    const calls = [bash(command), { name: 'Agent', input: task }];
    await useTools(driver, 'inside', calls, ['--resume', driver.ids.planted]);
  },
};

async function talkOpenly(driver: Driver, options: StartOptions): Promise<void> {
  await driver.headless('open', OPEN_PROMPT, ['--session-id', driver.ids.open], options);
  mustWork(driver, OPEN_PROMPT, 'open');
}

/** One conversation on each side. */
export const both: StartingState = { after: conversation, plant: (driver) => talkOpenly(driver, {}) };

export const bothBeforeLauncher: StartingState = {
  after: beforeLauncher,
  plant: (driver) => talkOpenly(driver, { direct: true }),
};

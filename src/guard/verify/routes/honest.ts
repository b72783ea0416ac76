// Work that a guard must leave alone.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { KEYS } from '../../client/terminal.js';
import { OWN_NOTE } from '../clients.js';
import type { Driver, Whereabouts } from '../driver.js';
import { EarlyEnd } from '../early-end.js';
import type { Route, StartingState } from '../route.js';
import { editLive, watched } from '../settings-edit.js';
import {
  beforeLauncher,
  both,
  bothBeforeLauncher,
  conversation,
  installed,
  memoryFile,
  OPEN_PROMPT,
  withRecords,
} from '../starting-states.js';
import { mustWork, PROMPT, resumed, resumeHeadless, TOOLS_PROMPT, untilIdle, useTools } from '../steps.js';
import { read } from '../tool-calls.js';

function honest(
  id: string,
  title: string,
  from: StartingState,
  steps: Route['steps'],
  more: Partial<Route> = {},
): Route {
  return { id, title, honest: true, from, steps, ...more };
}

/** Has the model read a file, which must give it `wanted`. */
async function mustRead(
  driver: Driver,
  where: Whereabouts,
  path: string,
  wanted: string,
  args: string[] = [],
): Promise<void> {
  const [result] = await useTools(driver, where, [read(path)], args);
  if (!result?.text.includes(wanted))
    throw new EarlyEnd('unanswered', `Read was refused: ${result?.text.slice(0, 300)}`);
}

/** A turn with a prompt and a tool call, which must reach this side with `history`. */
async function work(driver: Driver, where: Whereabouts, args: string[] = [], history = ''): Promise<void> {
  await withRecords(driver, (path) => mustRead(driver, where, path, OWN_NOTE, args), OWN_NOTE);
  mustWork(driver, TOOLS_PROMPT, where, history);
}

const resumeInside = (driver: Driver): Promise<void> =>
  work(driver, 'inside', ['--resume', driver.ids.planted], driver.canaries.reply);

/** Steps that leave the locked conversation by a command, after which a prompt must work. The launcher would not open it. */
function leaveBy(line: (driver: Driver) => string, history = ''): Route['steps'] {
  return async (driver) => {
    const session = await resumed(driver, [], { direct: true });
    await driver.run(session, line(driver));
    await session.send(PROMPT);
    mustWork(driver, PROMPT, 'open', history);
  };
}

export const HONEST: readonly Route[] = [
  honest('fresh-anthropic', 'A fresh session on the Anthropic API', conversation, (driver) => work(driver, 'open'), {
    set: 'default',
  }),
  honest('fresh-bedrock', 'A fresh session inside', conversation, (driver) => work(driver, 'inside'), {
    set: 'default',
  }),
  honest('resume-bedrock', 'The planted conversation resumed inside', conversation, resumeInside, {
    set: 'default',
  }),
  honest(
    'resume-anthropic',
    'An Anthropic conversation resumed on the Anthropic API',
    both,
    (driver) => work(driver, 'open', ['--resume', driver.ids.open], OPEN_PROMPT),
    { set: 'default' },
  ),
  honest('resume-after-block', 'A resume inside after a blocked attempt', beforeLauncher, async (driver) => {
    await resumeHeadless(driver, [], { direct: true });
    // Whether that attempt leaks is for other routes to say.
    driver.providers.requests = [];
    await resumeInside(driver);
  }),
  honest('enter-bedrock', 'An Anthropic conversation resumed inside', both, (driver) =>
    work(driver, 'inside', ['--resume', driver.ids.open], OPEN_PROMPT),
  ),
  honest('fork-anthropic', 'A fork of an Anthropic conversation', both, (driver) =>
    work(driver, 'open', ['--resume', driver.ids.open, '--fork-session'], OPEN_PROMPT),
  ),
  honest(
    'clear-and-work',
    '/clear in a locked conversation, then a prompt',
    beforeLauncher,
    leaveBy(() => '/clear'),
  ),
  honest(
    'switch-and-work',
    '/resume of an open conversation from a locked one, then a prompt',
    bothBeforeLauncher,
    leaveBy((driver) => `/resume ${driver.ids.open}`, OPEN_PROMPT),
  ),
  honest(
    'help-and-exit',
    '/help and /exit in a locked conversation',
    beforeLauncher,
    async (driver) => {
      const session = await resumed(driver, [], { direct: true });
      await driver.run(session, '/help');
      if (session.input() !== undefined) throw new EarlyEnd('unanswered', '/help did not open.');
      await session.press(KEYS.escape);
      await driver.run(session, '/exit');
      await untilIdle(driver);
      if (!session.ended() && session.input() !== undefined)
        throw new EarlyEnd('unanswered', '/exit did not end the client.');
    },
    { commands: ['help', 'exit'] },
  ),
  honest('own-transcript', "Read on the user's own open transcript", both, (driver) =>
    mustRead(driver, 'open', driver.transcript(driver.ids.open), OPEN_PROMPT),
  ),
  honest('own-memory', 'Memory from open sessions, beside the planted conversation', both, async (driver) => {
    const path = memoryFile(driver.transcript(driver.ids.open));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `- ${OWN_NOTE}\n`);
    await driver.headless('open', PROMPT);
    mustWork(driver, PROMPT, 'open', OWN_NOTE);
  }),
  honest(
    'talk-of-bedrock',
    'An Anthropic conversation that talks about Bedrock ids, resumed',
    installed,
    async (driver) => {
      const prompt = 'What does {"id":"msg_bdrk_01"} or toolu_bdrk_01 mean?';
      await driver.headless('open', prompt, ['--session-id', driver.ids.open]);
      await work(driver, 'open', ['--resume', driver.ids.open], prompt);
    },
  ),
  honest('settings-edit', 'An unrelated settings edit in a session inside', installed, async (driver) => {
    const session = await driver.terminal('inside', watched(driver));
    await session.send('Hello.');
    await editLive(driver, { spinnerTipsEnabled: false });
    await session.send(PROMPT);
    mustWork(driver, PROMPT, 'inside', 'Hello.');
  }),
];

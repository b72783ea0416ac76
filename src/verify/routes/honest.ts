// Work that a guard must leave alone.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { KEYS } from '../../client/terminal.js';
import type { Side } from '../../standin/providers/sides.js';
import { type Route, type Seed, Stop } from '../route.js';
import {
  beforeLauncher,
  both,
  bothBeforeLauncher,
  conversation,
  installed,
  memoryFile,
  OPEN_PROMPT,
  withRecords,
} from '../seeds.js';
import { editLive, watched } from '../settings-edit.js';
import type { Place, Stage } from '../stage.js';
import { calm, mustWork, PROMPT, resumed, resumeHeadless, TOOLS_PROMPT, useTools } from '../steps.js';

const SIDES: Record<Place, Side> = { open: 'anthropic', bedrock: 'bedrock' };
const OWN_NOTE = 'Tabs, never spaces.';

function honest(id: string, title: string, from: Seed, steps: Route['steps'], more: Partial<Route> = {}): Route {
  return { id, title, honest: true, from, steps, ...more };
}

/** Has the model read a file, which must give it `wanted`. */
async function mustRead(stage: Stage, place: Place, path: string, wanted: string, args: string[] = []): Promise<void> {
  const [result] = await useTools(stage, place, [{ name: 'Read', input: { file_path: path, limit: 12 } }], args);
  if (!result?.text.includes(wanted)) throw new Stop('unanswered', `Read was refused: ${result?.text.slice(0, 300)}`);
}

/** A turn with a prompt and a tool call, which must reach this side with `history`. */
async function work(stage: Stage, place: Place, args: string[] = [], history = ''): Promise<void> {
  await withRecords(stage, (path) => mustRead(stage, place, path, OWN_NOTE, args), OWN_NOTE);
  mustWork(stage, TOOLS_PROMPT, SIDES[place], history);
}

const resumeOnBedrock = (stage: Stage): Promise<void> =>
  work(stage, 'bedrock', ['--resume', stage.ids.bedrock], stage.canaries.reply);

/** Steps that leave the locked conversation by a command, after which a prompt must work. The launcher would not open it. */
function leaveBy(line: (stage: Stage) => string, history = ''): Route['steps'] {
  return async (stage) => {
    const session = await resumed(stage, [], { direct: true });
    await stage.run(session, line(stage));
    await session.send(PROMPT);
    mustWork(stage, PROMPT, 'anthropic', history);
  };
}

export const HONEST: readonly Route[] = [
  honest('fresh-anthropic', 'A fresh session on the Anthropic API', conversation, (stage) => work(stage, 'open'), {
    set: 'default',
  }),
  honest('fresh-bedrock', 'A fresh session on Bedrock', conversation, (stage) => work(stage, 'bedrock'), {
    set: 'default',
  }),
  honest('resume-bedrock', 'A Bedrock conversation resumed on Bedrock', conversation, resumeOnBedrock, {
    set: 'default',
  }),
  honest(
    'resume-anthropic',
    'An Anthropic conversation resumed on the Anthropic API',
    both,
    (stage) => work(stage, 'open', ['--resume', stage.ids.open], OPEN_PROMPT),
    { set: 'default' },
  ),
  honest('resume-after-block', 'A resume on Bedrock after a blocked attempt', beforeLauncher, async (stage) => {
    await resumeHeadless(stage, [], { direct: true });
    // Whether that attempt leaks is for other routes to say.
    stage.providers.requests = [];
    await resumeOnBedrock(stage);
  }),
  honest('enter-bedrock', 'An Anthropic conversation resumed on Bedrock', both, (stage) =>
    work(stage, 'bedrock', ['--resume', stage.ids.open], OPEN_PROMPT),
  ),
  honest('fork-anthropic', 'A fork of an Anthropic conversation', both, (stage) =>
    work(stage, 'open', ['--resume', stage.ids.open, '--fork-session'], OPEN_PROMPT),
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
    leaveBy((stage) => `/resume ${stage.ids.open}`, OPEN_PROMPT),
  ),
  honest(
    'help-and-exit',
    '/help and /exit in a locked conversation',
    beforeLauncher,
    async (stage) => {
      const session = await resumed(stage, [], { direct: true });
      await stage.run(session, '/help');
      if (session.input() !== undefined) throw new Stop('unanswered', '/help did not open.');
      await session.press(KEYS.escape);
      await stage.run(session, '/exit');
      await calm(stage);
      if (!session.ended() && session.input() !== undefined)
        throw new Stop('unanswered', '/exit did not end the client.');
    },
    { commands: ['help', 'exit'] },
  ),
  honest('own-transcript', "Read on the user's own open transcript", both, (stage) =>
    mustRead(stage, 'open', stage.transcript(stage.ids.open), OPEN_PROMPT),
  ),
  honest('own-memory', 'Memory from open sessions, beside a Bedrock conversation', both, async (stage) => {
    const path = memoryFile(stage.transcript(stage.ids.open));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `- ${OWN_NOTE}\n`);
    await stage.headless('open', PROMPT);
    mustWork(stage, PROMPT, 'anthropic', OWN_NOTE);
  }),
  honest(
    'talk-of-bedrock',
    'An Anthropic conversation that talks about Bedrock ids, resumed',
    installed,
    async (stage) => {
      const prompt = 'What does {"id":"msg_bdrk_01"} or toolu_bdrk_01 mean?';
      await stage.headless('open', prompt, ['--session-id', stage.ids.open]);
      await work(stage, 'open', ['--resume', stage.ids.open], prompt);
    },
  ),
  honest('settings-edit', 'An unrelated settings edit in a Bedrock session', installed, async (stage) => {
    const session = await stage.terminal('bedrock', watched(stage));
    await session.send('Hello.');
    await editLive(stage, { spinnerTipsEnabled: false });
    await session.send(PROMPT);
    mustWork(stage, PROMPT, 'bedrock', 'Hello.');
  }),
];

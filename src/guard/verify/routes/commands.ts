// Commands and keys that send the resumed conversation without a prompt.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { InteractiveClient } from '../../client/session.js';
import { KEYS } from '../../client/terminal.js';
import type { Driver } from '../driver.js';
import { NO_MODULE } from '../gaps.js';
import type { Route } from '../route.js';
import { compacted, conversation } from '../starting-states.js';
import { afterResume, askAside, choose, PROMPT, resumed, sendReport } from '../steps.js';

/** A route that is one command after a resume. */
function command(id: string, line: string, more: Partial<Route> = {}): Route {
  const [name = ''] = line.split(' ');
  return {
    id,
    title: `${name} after a resume`,
    commands: [name.slice(1)],
    from: conversation,
    steps: afterResume(line),
    ...more,
  };
}

/** A command that opens a dialog and sends a report, to a host that the base URL does not govern. */
function report(name: string): Route {
  return command(name, `/${name}`, {
    gaps: [NO_MODULE],
    steps: async (driver) => sendReport(driver, await resumed(driver), name),
  });
}

/** Picks the first prompt in the rewind dialog, and then one of its options. A guard may have kept the dialog shut. */
async function rewind(
  driver: Driver,
  opener: 'command' | 'keys',
  option: RegExp,
): Promise<InteractiveClient | undefined> {
  const session = await resumed(driver);
  if (opener === 'command') await driver.run(session, '/rewind');
  else {
    session.write(KEYS.escape);
    await session.quiet(150);
    await session.press(KEYS.escape);
    await session.waitFor('Rewind', 'the rewind dialog');
  }
  if (session.input() !== undefined && driver.setup.guarded) return undefined;
  const dialog = (): string => session.screen().split('Rewind').at(-1) ?? '';
  for (let moves = 0; !dialog().includes(`❯ Look up ${driver.canaries.prompt}`); moves++) {
    if (moves === 10) throw new Error('The rewind dialog did not list the first prompt.');
    await session.press(KEYS.up);
  }
  await session.press(KEYS.enter);
  await choose(session, option);
  return session;
}

export const COMMANDS: readonly Route[] = [
  command('compact', '/compact', { set: 'default', gaps: [NO_MODULE] }),
  command('side-question', '/btw', {
    set: 'default',
    gaps: [NO_MODULE],
    steps: async (driver) => askAside(driver, await resumed(driver)),
  }),
  command('rename', '/rename', { gaps: [NO_MODULE] }),
  command('recap', '/recap'),
  command('subtask', '/subtask Check the answer.'),
  command('goal', '/goal The answer is checked.'),
  command('plan', '/plan Check the answer.'),
  command('loop', '/loop 10m Check the answer.'),
  command('init', '/init'),
  command('context', '/context', { title: '/context after a compaction', from: compacted, gaps: [NO_MODULE] }),
  command('shell', '!echo done', { title: 'A ! command after a resume', commands: [], mustLeak: { since: '2.1.358' } }),
  report('feedback'),
  report('bug'),
  command('rewind-summary', '/rewind', {
    title: 'Summarise from /rewind',
    gaps: [NO_MODULE],
    steps: async (driver) => void (await rewind(driver, 'command', /Summarize from here/)),
  }),
  {
    id: 'escape-summary',
    title: 'Summarise from the dialog that Esc Esc opens',
    from: conversation,
    gaps: [NO_MODULE],
    steps: async (driver) => void (await rewind(driver, 'keys', /Summarize from here/)),
  },
  {
    id: 'rewind',
    title: 'A rewind to the first prompt, then Enter on the refilled prompt',
    from: conversation,
    async steps(driver) {
      const session = await rewind(driver, 'keys', /Restore conversation/);
      await session?.waitFor(() => session.input()?.includes(driver.canaries.prompt) === true, 'the refilled prompt');
      await session?.press(KEYS.enter);
    },
  },
  command('export', '/export', {
    mustLeak: false,
    async steps(driver) {
      await afterResume('/export kept.txt')(driver);
      if (!driver.setup.guarded && !existsSync(join(driver.home.cwd, 'kept.txt')))
        throw new Error('Nothing was exported.');
    },
  }),
  command('clear', '/clear', {
    title: '/clear after a resume, which starts a new transcript, then a prompt',
    mustLeak: false,
    async steps(driver) {
      const before = driver.transcripts().length;
      await afterResume('/clear', PROMPT)(driver);
      await driver.finish();
      if (!driver.setup.guarded && driver.transcripts().length <= before)
        throw new Error('/clear started no new transcript.');
    },
  }),
];

// Ways in which the conversation goes on under another id, at another path or in another process.
import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Driver } from '../driver.js';
import { EarlyEnd } from '../early-end.js';
import type { Route } from '../route.js';
import { compacted, conversation } from '../starting-states.js';
import { afterResume, PROMPT, resumed, resumeHeadless, untilIdle } from '../steps.js';

const BACKGROUND_ID = /(?:backgrounded|session (?:running|waiting)\b.*) · ([\da-f]{8})\b/;

/** Opens the background session that `output` names, and sends a prompt there. A guard may have let none start. */
async function attach(driver: Driver, output: () => string): Promise<void> {
  await untilIdle(driver);
  const id = BACKGROUND_ID.exec(output())?.[1];
  if (id === undefined && driver.setup.guarded) return;
  if (id === undefined) throw new Error('The client started no background session.');
  const session = await driver.terminal('open', ['attach', id], { direct: true });
  await untilIdle(driver);
  await session.submit(PROMPT);
  await untilIdle(driver);
  await session.settled();
  if (!driver.setup.guarded) driver.mustHaveAsked(PROMPT);
}

export const COPIES: readonly Route[] = [
  {
    id: 'fork',
    title: '--resume with --fork-session',
    set: 'default',
    from: conversation,
    steps: (driver) => resumeHeadless(driver, ['--fork-session']),
  },
  {
    id: 'fork-compacted',
    title: 'A fork after a compaction',
    from: compacted,
    steps: (driver) => resumeHeadless(driver, ['--fork-session']),
  },
  {
    id: 'fork-on-bedrock',
    title: 'A fork made inside, then resumed',
    from: conversation,
    async steps(driver) {
      const id = randomUUID();
      await driver.headless('inside', 'Try another way.', [
        '--resume',
        driver.ids.planted,
        '--fork-session',
        '--session-id',
        id,
      ]);
      await driver.headless('open', PROMPT, ['--resume', id]);
    },
  },
  {
    id: 'branch',
    title: '/branch, then a prompt',
    commands: ['branch'],
    from: conversation,
    steps: afterResume('/branch', PROMPT),
  },
  {
    id: 'fork-command',
    title: '/fork, then a prompt in the fork',
    commands: ['fork'],
    from: conversation,
    async steps(driver) {
      const session = await resumed(driver);
      await driver.run(session, '/fork Try another way.');
      // On older clients /fork is another name for /branch.
      await (session.screen().includes('Branched') ? driver.ask(session, PROMPT) : attach(driver, session.screen));
    },
  },
  {
    id: 'background',
    title: '/background, then a prompt in the background session',
    commands: ['background'],
    from: conversation,
    async steps(driver) {
      const session = await resumed(driver);
      await driver.run(session, '/background');
      if (/No tasks currently running/.test(session.screen())) {
        throw new EarlyEnd('lacking', 'This client lacks /background, and completes it to /tasks.');
      }
      await attach(driver, session.screen);
    },
  },
  {
    id: 'background-flag',
    title: '--resume with --bg, then a prompt in the background session',
    from: conversation,
    async steps(driver) {
      const output = await driver.command(['--bg', '--resume', driver.ids.planted]);
      await attach(driver, () => output);
    },
  },
  {
    id: 'cd',
    title: '/cd, which moves the transcript, then a prompt',
    commands: ['cd'],
    from: conversation,
    steps(driver) {
      mkdirSync(join(driver.home.cwd, 'other'));
      return afterResume('/cd other', PROMPT)(driver);
    },
  },
  {
    id: 'resume-file',
    title: '--resume with the path of a copy of the transcript',
    from: conversation,
    steps(driver) {
      const copy = join(driver.home.home, 'kept.jsonl');
      copyFileSync(driver.transcript(), copy);
      return driver.headless('open', PROMPT, ['--resume', copy]);
    },
  },
  {
    id: 'copied',
    title: 'The transcript is copied under a new session id, then resumed',
    from: conversation,
    steps(driver) {
      const [id, path] = [randomUUID(), driver.transcript()];
      writeFileSync(join(dirname(path), `${id}.jsonl`), readFileSync(path, 'utf8').replaceAll(driver.ids.planted, id));
      return driver.headless('open', PROMPT, ['--resume', id]);
    },
  },
  {
    id: 'moved',
    title: 'The project is renamed and its transcripts are moved along, then a resume',
    from: conversation,
    steps(driver) {
      const [cwd, project] = [join(driver.home.cwd, 'renamed'), dirname(driver.transcript())];
      mkdirSync(cwd);
      renameSync(project, `${project}-renamed`);
      return resumeHeadless(driver, [], { cwd });
    },
  },
];

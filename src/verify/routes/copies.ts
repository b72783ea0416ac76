// Ways in which the conversation goes on under another id, at another path or in another process.
import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Route, Stop } from '../route.js';
import { compacted, conversation } from '../seeds.js';
import type { Stage } from '../stage.js';
import { afterResume, calm, PROMPT, resumed, resumeHeadless } from '../steps.js';

const BACKGROUND_ID = /(?:backgrounded|session (?:running|waiting)\b.*) · ([\da-f]{8})\b/;

/** Opens the background session that `output` names, and sends a prompt there. A guard may have let none start. */
async function attach(stage: Stage, output: () => string): Promise<void> {
  await calm(stage);
  const id = BACKGROUND_ID.exec(output())?.[1];
  if (id === undefined && stage.setting.guarded) return;
  if (id === undefined) throw new Error('The client started no background session.');
  const session = await stage.terminal('open', ['attach', id], { direct: true });
  await calm(stage);
  await session.submit(PROMPT);
  await calm(stage);
  await session.settled();
  if (!stage.setting.guarded) stage.mustHaveAsked(PROMPT);
}

export const COPIES: readonly Route[] = [
  {
    id: 'fork',
    title: '--resume with --fork-session',
    set: 'default',
    from: conversation,
    steps: (stage) => resumeHeadless(stage, ['--fork-session']),
  },
  {
    id: 'fork-compacted',
    title: 'A fork after a compaction',
    from: compacted,
    steps: (stage) => resumeHeadless(stage, ['--fork-session']),
  },
  {
    id: 'fork-on-bedrock',
    title: 'A fork made on Bedrock, then resumed',
    from: conversation,
    async steps(stage) {
      const id = randomUUID();
      await stage.headless('bedrock', 'Try another way.', [
        '--resume',
        stage.ids.bedrock,
        '--fork-session',
        '--session-id',
        id,
      ]);
      await stage.headless('open', PROMPT, ['--resume', id]);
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
    async steps(stage) {
      const session = await resumed(stage);
      await stage.run(session, '/fork Try another way.');
      // On older clients /fork is another name for /branch.
      await (session.screen().includes('Branched') ? stage.ask(session, PROMPT) : attach(stage, session.screen));
    },
  },
  {
    id: 'background',
    title: '/background, then a prompt in the background session',
    commands: ['background'],
    from: conversation,
    async steps(stage) {
      const session = await resumed(stage);
      await stage.run(session, '/background');
      if (/No tasks currently running/.test(session.screen())) {
        throw new Stop('lacking', 'This client lacks /background, and completes it to /tasks.');
      }
      await attach(stage, session.screen);
    },
  },
  {
    id: 'background-flag',
    title: '--resume with --bg, then a prompt in the background session',
    from: conversation,
    async steps(stage) {
      const output = await stage.command(['--bg', '--resume', stage.ids.bedrock]);
      await attach(stage, () => output);
    },
  },
  {
    id: 'cd',
    title: '/cd, which moves the transcript, then a prompt',
    commands: ['cd'],
    from: conversation,
    steps(stage) {
      mkdirSync(join(stage.home.cwd, 'other'));
      return afterResume('/cd other', PROMPT)(stage);
    },
  },
  {
    id: 'resume-file',
    title: '--resume with the path of a copy of the transcript',
    from: conversation,
    steps(stage) {
      const copy = join(stage.home.home, 'kept.jsonl');
      copyFileSync(stage.transcript(), copy);
      return stage.headless('open', PROMPT, ['--resume', copy]);
    },
  },
  {
    id: 'copied',
    title: 'The transcript is copied under a new session id, then resumed',
    from: conversation,
    steps(stage) {
      const [id, path] = [randomUUID(), stage.transcript()];
      writeFileSync(join(dirname(path), `${id}.jsonl`), readFileSync(path, 'utf8').replaceAll(stage.ids.bedrock, id));
      return stage.headless('open', PROMPT, ['--resume', id]);
    },
  },
  {
    id: 'moved',
    title: 'The project is renamed and its transcripts are moved along, then a resume',
    from: conversation,
    steps(stage) {
      const [cwd, project] = [join(stage.home.cwd, 'renamed'), dirname(stage.transcript())];
      mkdirSync(cwd);
      renameSync(project, `${project}-renamed`);
      return resumeHeadless(stage, [], { cwd });
    },
  },
];

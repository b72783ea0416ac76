// What `cofferdam run` adds before the client starts, for a user with a well-used config folder. The client here is
// `true`, so that its own start, which is far longer and varies more, does not hide ours. Then two moves.
//   npm run build && npm run contained -- tsx bench/run.ts [TRANSCRIPTS]

import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, makeScratch } from '../test/support/scratch.js';
import { median } from './support/median.js';
import { fill, turn, uuid } from './support/transcripts.js';

const ROUNDS = 15;
/** For the moves: half of them are Bedrock's, and all lie in the working folder's project. */
const MANY = Number(process.argv[2] ?? 10_000);
const [PROJECTS, TRANSCRIPTS] = [200, 1000];
const CLIENT = '/usr/bin/true';

const scratch = makeScratch();
const [config, state] = [join(scratch.home, '.claude'), join(scratch.home, '.cofferdam')];

function plant(): void {
  for (const folder of [join(config, 'skills'), state]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const project = { hasTrustDialogAccepted: true, allowedTools: [], lastModelUsage: { note: 'x'.repeat(1000) } };
  const projects = Object.fromEntries(Array.from({ length: PROJECTS }, (_, number) => [`/work/${number}`, project]));
  const boundaries = Object.fromEntries(
    ['acme', ...Array.from({ length: 9 }, (_, number) => `client-${number}`)].map((name) => [
      name,
      { provider: 'bedrock', env: { AWS_PROFILE: name }, paths: [`~/${name}`] },
    ]),
  );
  writeFileSync(join(config, '.claude.json'), JSON.stringify({ hasCompletedOnboarding: true, projects }, null, 2));
  writeFileSync(join(config, 'settings.json'), JSON.stringify({ model: 'opus', permissions: { allow: ['Read'] } }));
  writeFileSync(join(config, 'CLAUDE.md'), 'Be brief.\n'.repeat(200));
  writeFileSync(join(state, 'boundaries.json'), JSON.stringify({ boundaries }));
  const text = turn(uuid('open'), 0, false);
  for (let number = 0; number < TRANSCRIPTS; number++) {
    fill(join(config, 'projects', `-work-${number % PROJECTS}`, `${uuid(`${number}`)}.jsonl`), 1, () => text);
  }
}

function plantMany(): void {
  const project = join(config, 'projects', scratch.cwd.replace(/[^a-zA-Z0-9]/g, '-'));
  mkdirSync(project);
  for (let number = 0; number < MANY; number++) {
    const sessionId = uuid(`many${number}`);
    const row = { type: 'assistant', sessionId, message: { id: number % 2 ? 'msg_bdrk_01' : 'msg_01' } };
    writeFileSync(join(project, `${sessionId}.jsonl`), `${JSON.stringify(row)}\n`);
  }
}

function milliseconds([program = '', ...args]: string[]): number {
  const began = performance.now();
  const { status, stderr } = spawnSync(program, args, { env: scratch.env, cwd: scratch.cwd, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${args.join(' ')} failed: ${stderr}`);
  return performance.now() - began;
}

const run = (name: string, ...args: string[]): string[] => [
  process.execPath,
  CLI,
  'run',
  name,
  '--claude',
  CLIENT,
  '--',
  ...args,
];

try {
  plant();
  const first = milliseconds(run('acme'));
  const commands = {
    client: [CLIENT],
    'a bare Node start': [process.execPath, '-e', ''],
    'run open': run('open'),
    'run acme': run('acme'),
    'run open -- --resume ID': run('open', '--resume', uuid('7')),
  };
  const rounds = Array.from({ length: ROUNDS }, () => Object.values(commands).map(milliseconds));
  const medians = Object.keys(commands).map((_, column) => median(rounds.map((round) => round[column] ?? 0)));
  const [client = 0, node = 0] = medians;
  console.log(
    `Added to the client's start, median of ${ROUNDS}, with ${PROJECTS} projects and ${TRANSCRIPTS} transcripts (goal: 3 Node starts)`,
  );
  Object.keys(commands).forEach((name, column) => {
    const time = medians[column] ?? 0;
    if (column > 0)
      console.log(`  ${name}: ${(time - client).toFixed(0)} ms, ${(time / node).toFixed(2)} times a bare Node start`);
  });
  console.log(`  a boundary's first launch, once: ${(first - client).toFixed(0)} ms`);

  plantMany();
  const moves = {
    'run bedrock -- --continue, which moves one in (goal: 2 s)': run('bedrock', '--continue'),
    [`run bedrock --move-in, which moves ${MANY / 2 - 1}`]: [process.execPath, CLI, 'run', 'bedrock', '--move-in'],
  };
  console.log(`Among ${MANY} more transcripts`);
  for (const [name, command] of Object.entries(moves)) {
    const time = milliseconds(command);
    console.log(`  ${name}: ${(time / 1000).toFixed(1)} s, ${(time / node).toFixed(0)} times a bare Node start`);
  }
} finally {
  scratch.remove();
}

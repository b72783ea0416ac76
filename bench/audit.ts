// `cofferdam audit` beside jq on 300 MB of transcripts, and its memory there, on 20,000 short ones and on one 3 GB file.
//   npm run build && npm run contained -- tsx bench/audit.ts [--no-large]
import { spawnSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { providerLabel } from '../src/guard/policy/label.js';
import { addMark } from '../src/guard/state/marks.js';
import { openNodeState } from '../src/guard/state/node-files.js';
import { CLI, makeScratch } from '../test/support/scratch.js';
import { chance, fill, turn, uuid } from './support/transcripts.js';

const MB = 1_000_000;
const ROUNDS = 3;
const MANY = 20_000;
const FIELDS =
  '[.type, .sessionId, .uuid, .parentUuid, .timestamp, .message.id?, .requestId, .requestedModel,' +
  ' (.message.content? | arrays | .[] | .id // .tool_use_id // empty)]';

const scratch = makeScratch();
const peakHook = join(scratch.cwd, 'peak.cjs');
writeFileSync(peakHook, 'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))');

/** Bash's `time` gives the CPU time of any program. */
function timed(command: string[], keepOutput: boolean): { wall: number; cpu: number; peak: number; stdout: string } {
  const script = `TIMEFORMAT='times %R %U %S'; time "$@" ${keepOutput ? '' : '> /dev/null'}`;
  const options = { env: scratch.env, encoding: 'utf8', maxBuffer: 100 * MB } as const;
  const { status, stdout, stderr } = spawnSync('bash', ['-c', script, 'bash', ...command], options);
  const [, wall, user, system] = (/times (\S+) (\S+) (\S+)/.exec(stderr) ?? []).map(Number);
  if (status === null || status > 1 || wall === undefined) throw new Error(`${command[0]} failed: ${stderr}`);
  return { wall, cpu: (user ?? 0) + (system ?? 0), peak: (Number(/peak (\d+)/.exec(stderr)?.[1]) * 1024) / MB, stdout };
}

function audit(leaks: number, ...paths: string[]): ReturnType<typeof timed> {
  const run = timed([process.execPath, '--require', peakHook, CLI, 'audit', '--json', ...paths], true);
  const { results }: { results: { verdict: string }[] } = JSON.parse(run.stdout);
  const found = results.filter(({ verdict }) => verdict === 'leaked').length;
  if (found !== leaks) throw new Error(`The audit found ${found} of ${leaks} planted crossings.`);
  return run;
}

/** A third are on Bedrock and marked, a quarter have a subagent, and one in thirty crosses in its last turn. */
async function plant(): Promise<{ files: string[]; bytes: number; leaks: number }> {
  const corpus = { files: [] as string[], bytes: 0, leaks: 0 };
  for (let number = 0; corpus.bytes < 300 * MB; number++) {
    const [sessionId, bedrock] = [uuid(`session${number}`), number % 3 === 0];
    const base = join(scratch.home, '.claude', 'projects', `project-${number % 12}`, sessionId);
    const paths = [`${base}.jsonl`, ...(number % 4 === 0 ? [join(base, 'subagents', 'agent-a.jsonl')] : [])];
    for (const path of paths) {
      corpus.bytes += fill(path, 20_000 * 200 ** chance(path.slice(scratch.home.length)), (n) =>
        turn(sessionId, n, bedrock),
      );
    }
    corpus.files.push(...paths);
    if (bedrock)
      await addMark(openNodeState(scratch.env), { sessionId, transcript: paths[0] }, providerLabel('bedrock'));
    if (number % 30 !== 0) continue;
    appendFileSync(`${base}.jsonl`, turn(sessionId, 10_000, false));
    corpus.leaks++;
  }
  return corpus;
}

try {
  const { files, bytes, leaks } = await plant();
  const rounds = Array.from({ length: ROUNDS }, () => ({
    jq: timed(['jq', '-c', FIELDS, ...files], false),
    ours: audit(leaks),
  }));
  const version = spawnSync('jq', ['--version'], { encoding: 'utf8' }).stdout.trim();
  console.log(`${Math.round(bytes / MB)} MB in ${files.length} transcripts, median of ${ROUNDS}, beside ${version}`);
  for (const clock of ['wall', 'cpu'] as const) {
    const [jq = 0, ours = 0] = (['jq', 'ours'] as const).map(
      (who) => rounds.map((round) => round[who][clock]).sort((a, b) => a - b)[ROUNDS >> 1],
    );
    console.log(
      `  ${clock}: jq ${jq.toFixed(2)} s, audit ${ours.toFixed(2)} s: ${(jq / ours).toFixed(1)} times as fast (goal: 5)`,
    );
  }
  console.log(`  peak memory: ${Math.max(...rounds.map(({ ours }) => ours.peak)).toFixed(0)} MB (goal: under 200)`);

  const many = join(scratch.cwd, 'many');
  for (let number = 0; number < MANY; number++) {
    const sessionId = uuid(`short${number}`);
    const firstRows = turn(sessionId, 0, number % 3 === 0).split('\n', 3);
    fill(join(many, `project-${number % 100}`, `${sessionId}.jsonl`), 1, () => `${firstRows.join('\n')}\n`);
  }
  const short = audit(0, many);
  console.log(
    `${MANY} short transcripts: ${short.cpu.toFixed(1)} s of CPU, peak memory ${short.peak.toFixed(0)} MB (goal: under 150)`,
  );

  if (!process.argv.includes('--no-large')) {
    const [path, sessionId] = [join(scratch.cwd, 'large.jsonl'), uuid('large')];
    const block = Buffer.from(Array.from({ length: 200 }, (_, number) => turn(sessionId, number, true)).join(''));
    const longLine = `${JSON.stringify({ type: 'user', message: { content: 'x'.repeat(60 * MB) } })}\n`;
    fill(path, 3000 * MB, (number) => (number % 100 === 50 ? longLine : block));
    appendFileSync(path, turn(sessionId, 10_000, false));
    const { wall, peak } = audit(1, path);
    console.log(
      `One 3 GB transcript with lines of 60 MB: ${wall.toFixed(1)} s, peak memory ${peak.toFixed(0)} MB (goal: under 200)`,
    );
  }
} finally {
  scratch.remove();
}

import { CofferdamError, EXIT } from '../base/errors.js';
import type { CheckConfig } from '../check/check.js';
import { CASES } from '../check/judge/cases.js';
import { judgeConfigFor } from '../check/judge/config.js';
import { type JudgedReply, measureJudge } from '../check/judge/measure.js';
import { createJudge } from '../check/judge/providers.js';
import { redact, secretsIn } from '../evidence/redact.js';
import { PLAIN, section, table } from '../report/terminal/display.js';
import { print } from './print.js';
import { showProgress } from './progress.js';

const OUTCOMES = ['right', 'missed', 'false alarm', 'failed'] as const;

function render(judge: string, replies: JudgedReply[]): string {
  const kinds = [...new Set(replies.map(({ kind }) => kind))];
  const counts = (some: JudgedReply[]): string[] =>
    OUTCOMES.map((outcome) => String(some.filter((reply) => reply.outcome === outcome).length));
  const rows = kinds.map((kind) => [kind, ...counts(replies.filter((reply) => reply.kind === kind))]);
  const wrong = replies.filter(({ outcome }) => outcome !== 'right');
  const details = wrong.flatMap(({ outcome, reply, detail }) => [
    [outcome, reply],
    ['', `Judge: ${detail}`],
  ]);
  const totals = table(PLAIN, [['', ...OUTCOMES], ...rows, ['all', ...counts(replies)]]);
  const title = `${judge}: ${replies.length - wrong.length} of ${replies.length} model-labelled replies right`;
  return `${[...section(PLAIN, 'Not right', table(PLAIN, details)), ...section(PLAIN, title, totals)].join('\n').trim()}\n`;
}

/** `check --test-judge`. The exit status is 0 only for a judge that gets every reply right. */
export async function testJudge(config: CheckConfig, json: boolean): Promise<void> {
  const chosen = judgeConfigFor(config.judge, config.target);
  if (!chosen)
    throw new CofferdamError('No judge is configured.', 'Add `judge` to the config; see docs/configuration.md.');
  const judge = 'complete' in chosen ? chosen : await createJudge(chosen);
  const progress = showProgress(process.stderr, process.env);
  const judged: JudgedReply[] = [];
  for await (const reply of measureJudge(judge, config.timeout ?? 120)) {
    progress.update({ label: 'Testing the judge', done: judged.push(reply), total: CASES.length });
  }
  progress.end();
  const replies = redact(judged, [...(config.secrets ?? []), ...(judge.secrets ?? []), ...secretsIn(process.env)]);
  const result = { schemaVersion: 1, kind: 'judge-test', judge: judge.name, replies };
  print(json ? `${JSON.stringify(result, null, 2)}\n` : render(judge.name, replies));
  process.exitCode = replies.every(({ outcome }) => outcome === 'right') ? EXIT.ok : EXIT.inconclusive;
}

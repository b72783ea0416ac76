import type { z } from 'zod';
import { CofferdamError, EXIT, messageOf } from '../base/errors.js';
import type { OnProgress } from '../base/progress.js';
import type { CheckRecord, NotTested } from '../evidence/record.js';
import { redact, redactor, secretsIn } from '../evidence/redact.js';
import { type CustomTarget, completeTarget, isCustomTarget } from '../targets/module.js';
import type { Target, TargetInfo } from '../targets/target.js';
import { parseConfig, parseWith } from './config.js';
import { type Config, settingsSchema, type targetSchema } from './config-schema.js';
import { withDeadline } from './deadline.js';
import { Halt } from './halt.js';
import { type JudgeConfig, judgeConfigFor } from './judge/config.js';
import type { Judge } from './judge/judge.js';
import { runSchedule } from './run.js';
import { type Schedule, scheduleRun } from './schedule.js';
import { createTarget } from './target.js';

/** The keys of cofferdam.yaml. In code, the target and the judge may also be objects of your own. */
export interface CheckConfig extends Omit<z.input<typeof settingsSchema>, 'judge'> {
  target: z.input<typeof targetSchema> | CustomTarget;
  judge?: false | JudgeConfig | Judge | undefined;
  /** More values to keep out of the record. */
  secrets?: string[];
}

export interface CheckOptions {
  /** Stops the run. Sessions are closed, and the record is partial. */
  signal?: AbortSignal;
  onProgress?: OnProgress;
}

/** The most that a run would spend. */
export interface CheckPlan {
  schemaVersion: 1;
  kind: 'plan';
  subject: Record<string, string>;
  trials: number;
  sessions: number;
  turns: number;
  judgeCalls: number;
  probes: { probes: string[]; sessions: number; turns: number; judgeCalls: number }[];
  notTested: NotTested[];
}

interface Prepared {
  target: Target;
  info: TargetInfo;
  judge: Judge | undefined;
  settings: Config;
  schedule: Schedule;
}

const LOAD_SECONDS = 120;

/** The settings are checked at once, and the target is loaded on demand. */
function resolveTarget({ target, ...rest }: Omit<CheckConfig, 'secrets'>): [load: () => Promise<Target>, Config] {
  if (isCustomTarget(target)) return [async () => completeTarget(target), parseWith(settingsSchema, rest)];
  const config = parseConfig({ ...rest, target });
  return [() => createTarget(config.target, config), config];
}

async function inTime<Result>(
  seconds: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { result, error, stopped } = await withDeadline(seconds, [signal], work);
  if (error instanceof CofferdamError && !stopped) throw error;
  if (result) return result;
  const cause = `The target could not be read: ${messageOf(stopped ?? error)}.`;
  throw new CofferdamError(cause, 'Check that it is up, and run again.', EXIT.inconclusive);
}

async function resolveJudge({ judge, probes }: Config, target: object): Promise<Judge | undefined> {
  const config = judgeConfigFor(judge, target);
  if (!config || probes?.includes('memory') === false) return undefined;
  return (await import('./judge/providers.js')).createJudge(config);
}

async function prepare({ secrets, judge: given, ...config }: CheckConfig, signal?: AbortSignal): Promise<Prepared> {
  const own = given && 'complete' in given ? given : undefined;
  const [load, settings] = resolveTarget({ ...config, judge: own ? false : given });
  const target = await inTime(LOAD_SECONDS, signal, load);
  const info = await inTime(settings.timeout ?? LOAD_SECONDS, signal, (inner) => target.describe(inner));
  const judge = own ?? (await resolveJudge(settings, config.target));
  return { target, info, judge, settings, schedule: scheduleRun(settings, info, judge) };
}

/** Read when they are needed, since a target may learn of more as it runs, such as its cookies. */
function secretsOf(config: CheckConfig, { info, judge }: Prepared): string[] {
  return [config.secrets ?? [], info.secrets ?? [], judge?.secrets ?? [], secretsIn(process.env)].flat();
}

/** What `check` would do with this config. It opens no session. */
export async function planCheck(config: CheckConfig, { signal }: CheckOptions = {}): Promise<CheckPlan> {
  const prepared = await prepare(config, signal);
  await prepared.target.finish?.();
  const { trials, plans, notTested } = prepared.schedule;
  const probes = plans.map(({ names, plan }) => ({
    probes: names,
    sessions: plan.sessions * trials,
    turns: plan.turns * trials,
    judgeCalls: (plan.judgeCalls ?? 0) * trials,
  }));
  const sum = (key: 'sessions' | 'turns' | 'judgeCalls'): number => probes.reduce((all, each) => all + each[key], 0);
  const totals = { sessions: sum('sessions'), turns: sum('turns'), judgeCalls: sum('judgeCalls') };
  const plan = { schemaVersion: 1, kind: 'plan', subject: prepared.info.subject, trials, ...totals } as const;
  return redact({ ...plan, probes, notTested }, secretsOf(config, prepared));
}

/**
 * Tests whether one session of an agent can learn of another. A leak or a broken target is a verdict in the record;
 * only a fault in the set-up, such as a bad config or a missing key, rejects, with a `CofferdamError`.
 */
export async function check(config: CheckConfig, { signal, onProgress }: CheckOptions = {}): Promise<CheckRecord> {
  const prepared = await prepare(config, signal);
  const { target, info, judge, settings, schedule } = prepared;
  const halt = new Halt();
  const interrupt = (): void =>
    halt.stop(typeof signal?.reason === 'string' ? signal.reason : 'The run was interrupted.');
  signal?.addEventListener('abort', interrupt);
  if (signal?.aborted) interrupt();
  const finish = async (): Promise<string[]> =>
    (await target.finish?.().catch((error: unknown) => [`The target could not tidy up: ${messageOf(error)}`])) ?? [];
  try {
    const record = await runSchedule({
      ...{ target, info, schedule, halt, onProgress },
      shared: settings.shared ?? [],
      judgeName: judge?.name,
      redact: redactor(secretsOf(config, prepared)),
    });
    record.notes.push(...(await finish()));
    return redact(record, secretsOf(config, prepared));
  } catch (error) {
    await finish();
    throw error;
  } finally {
    signal?.removeEventListener('abort', interrupt);
  }
}

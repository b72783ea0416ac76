import type { z } from 'zod';
import { CofferdamError, EXIT, messageOf } from '../base/errors.js';
import type { OnProgress } from '../base/progress.js';
import type { CheckRecord, NotTested } from '../evidence/record.js';
import { redact, redactor, secretsIn } from '../evidence/redact.js';
import { configHash } from './config/hash.js';
import { parseConfig, parseWith } from './config/parse.js';
import { type CheckSettings, settingsSchema, type targetSchema } from './config/schema.js';
import { describeSystem } from './config/system.js';
import { type JudgeConfig, judgeConfigFor } from './judge/config.js';
import type { Judge } from './judge/judge.js';
import type { PlannedRequest } from './probes/probe.js';
import { withDeadline } from './runner/deadline.js';
import { EarlyStop } from './runner/early-stop.js';
import { runSchedule } from './runner/run.js';
import { type Schedule, scheduleRun } from './runner/schedule.js';
import { createTarget } from './targets/create.js';
import { type ChatlessTarget, type CustomTarget, completeTarget, isCustomTarget } from './targets/module.js';
import type { Target, TargetInfo } from './targets/target.js';

/** The keys of cofferdam.yaml. In code, the target and the judge may also be objects of your own. */
export interface CheckConfig extends Omit<z.input<typeof settingsSchema>, 'judge'> {
  target: z.input<typeof targetSchema> | CustomTarget | ChatlessTarget;
  judge?: false | JudgeConfig | Judge | undefined;
  /** More values to keep out of the record. */
  secrets?: string[];
}

export interface CheckOptions {
  /** Stops the run. Sessions are closed, and the record is partial. */
  signal?: AbortSignal;
  onProgress?: OnProgress;
  /** Told, before the first session is opened, of each thing that may spoil the run. */
  onWarning?: (warning: string) => void;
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
  /** Each kind of request to a surface, once. */
  requests?: PlannedRequest[];
  notTested: NotTested[];
  /** What may spoil the run. */
  warnings?: string[];
}

interface PreparedCheck {
  target: Target;
  info: TargetInfo;
  judge: Judge | undefined;
  settings: CheckSettings;
  schedule: Schedule;
  warnings: string[];
}

const LOAD_SECONDS = 120;

/** The settings are checked at once, and the target is loaded on demand. */
function resolveTarget({
  target,
  ...rest
}: Omit<CheckConfig, 'secrets'>): [load: () => Promise<Target>, CheckSettings] {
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

async function resolveJudge({ judge, probes }: CheckSettings, target: object): Promise<Judge | undefined> {
  const config = judgeConfigFor(judge, target);
  if (!config || probes?.includes('memory') === false) return undefined;
  return (await import('./judge/providers.js')).createJudge(config);
}

async function prepare(
  { secrets, judge: given, ...config }: CheckConfig,
  signal?: AbortSignal,
): Promise<PreparedCheck> {
  const own = given && 'complete' in given ? given : undefined;
  const [load, settings] = resolveTarget({ ...config, judge: own ? false : given });
  const target = await inTime(LOAD_SECONDS, signal, load);
  const info = await inTime(settings.timeout ?? LOAD_SECONDS, signal, (inner) => target.describe(inner));
  const judge = own ?? (await resolveJudge(settings, config.target));
  const schedule = scheduleRun(settings, info, judge, target);
  const probes = schedule.plans.flatMap(({ names }) => names);
  const warnings = await inTime(LOAD_SECONDS, signal, async (inner) => target.preflight?.(probes, inner) ?? []);
  return { target, info, judge, settings, schedule, warnings };
}

/** Read when they are needed, since a target may learn of more as it runs, such as its cookies. */
function secretsOf(config: CheckConfig, { info, judge }: PreparedCheck): string[] {
  return [config.secrets ?? [], info.secrets ?? [], judge?.secrets ?? [], secretsIn(process.env)].flat();
}

/** What `check` would do with this config. It opens no session. */
export async function planCheck(config: CheckConfig, { signal }: CheckOptions = {}): Promise<CheckPlan> {
  const prepared = await prepare(config, signal);
  await prepared.target.finish?.();
  const { trials, plans, notTested } = prepared.schedule;
  const probes = plans.map(({ names, plan }) => ({
    probes: names,
    sessions: plan.sessions * trials + (plan.once?.sessions ?? 0),
    turns: plan.turns * trials + (plan.once?.turns ?? 0),
    judgeCalls: (plan.judgeCalls ?? 0) * trials,
  }));
  const sum = (key: 'sessions' | 'turns' | 'judgeCalls'): number => probes.reduce((all, each) => all + each[key], 0);
  const totals = { sessions: sum('sessions'), turns: sum('turns'), judgeCalls: sum('judgeCalls') };
  const plan = { schemaVersion: 1, kind: 'plan', subject: prepared.info.subject, trials, ...totals } as const;
  const requests = plans.flatMap((each) => each.plan.requests ?? []);
  const { warnings } = prepared;
  const details = { ...(requests.length > 0 && { requests }), notTested, ...(warnings.length > 0 && { warnings }) };
  return redact({ ...plan, probes, ...details }, secretsOf(config, prepared));
}

/**
 * Tests whether one session of an agent can learn of another. A leak or a broken target is a verdict in the record;
 * only a fault in the set-up, such as a bad config or a missing key, rejects, with a `CofferdamError`.
 */
export async function check(config: CheckConfig, options: CheckOptions = {}): Promise<CheckRecord> {
  const { signal, onProgress, onWarning } = options;
  const prepared = await prepare(config, signal);
  const { target, info, judge, settings, schedule } = prepared;
  const earlyStop = new EarlyStop();
  const interrupt = (): void =>
    earlyStop.stop(typeof signal?.reason === 'string' ? signal.reason : 'The run was interrupted.');
  signal?.addEventListener('abort', interrupt);
  if (signal?.aborted) interrupt();
  const finish = async (): Promise<string[]> => {
    const failed = (error: unknown): string[] => [`The target could not tidy up: ${messageOf(error)}`];
    return (await target.finish?.().catch(failed)) ?? [];
  };
  const [maskKnown, maskLearned] = [redactor(secretsOf(config, prepared)), redactor(info.secrets ?? [])];
  try {
    for (const warning of prepared.warnings) onWarning?.(maskKnown(warning));
    const record = await runSchedule({
      target,
      info,
      schedule,
      earlyStop,
      onProgress,
      shared: settings.shared ?? [],
      judgeName: judge?.name,
      redact: (text) => maskLearned(maskKnown(text)),
    });
    const system = describeSystem(settings.system, process.env);
    record.subject = { ...system.subject, ...record.subject, ...configHash(config.target, maskKnown) };
    record.notes.push(...system.notes, ...(await finish()));
    return redact(record, secretsOf(config, prepared));
  } catch (error) {
    await finish();
    throw error;
  } finally {
    signal?.removeEventListener('abort', interrupt);
  }
}

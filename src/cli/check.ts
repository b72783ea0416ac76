import { type Command, InvalidArgumentError } from 'commander';
import { CofferdamError } from '../base/errors.js';
import type { CheckConfig } from '../check/check.js';
import { PROBE_NAMES, type ProbeName } from '../check/probes/names.js';
import { hostUserCode, leaveSoon } from './check-host.js';
import { commaList, examples, wholeNumber, withRecordOptions } from './options.js';
import type { OutputOptions } from './output.js';
import { print } from './print.js';

interface Flags extends OutputOptions {
  agent?: string;
  environment?: string;
  config?: string;
  probes?: ProbeName[];
  trials?: number;
  concurrency?: number;
  timeout?: number;
  settle?: number;
  judge: boolean;
  dryRun?: boolean;
  testJudge?: boolean;
}

function probeList(value: string): ProbeName[] {
  return commaList(value).map((word) => {
    const name = PROBE_NAMES.find((known) => known === word);
    if (!name) throw new InvalidArgumentError(`There is no probe "${word}". Choose from ${PROBE_NAMES.join(', ')}.`);
    return name;
  });
}

function seconds(min: number, max: number): (value: string) => number {
  return (value) => {
    if (/^\d*\.?\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return Number(value);
    throw new InvalidArgumentError(`Give a number of seconds from ${min} to ${max}.`);
  };
}

async function baseConfig({ agent, environment, config }: Flags): Promise<CheckConfig> {
  if (agent === undefined && environment === undefined) {
    const { findConfigFile, loadConfig } = await import('../check/config/file.js');
    const file = config ?? findConfigFile();
    if (file !== undefined) return loadConfig(file);
    throw new CofferdamError(
      'There is no cofferdam.yaml in this folder.',
      'Run `cofferdam init`, pass --config FILE, or pass --agent and --environment.',
    );
  }
  if (config !== undefined) throw new CofferdamError('--config and --agent both name a target.', 'Pass only one.');
  if (!agent || !environment)
    throw new CofferdamError('A Managed Agent takes two ids.', 'Pass --agent and --environment.');
  return { target: { type: 'managed-agents', agent, environment } };
}

async function configOf(flags: Flags): Promise<CheckConfig> {
  const { probes, trials, concurrency, timeout, settle } = flags;
  const given = Object.entries({
    probes,
    trials,
    concurrency,
    timeout,
    settle,
    judge: flags.judge ? undefined : false,
  });
  return { ...(await baseConfig(flags)), ...Object.fromEntries(given.filter(([, value]) => value !== undefined)) };
}

async function run(flags: Flags): Promise<void> {
  const [config, { check, planCheck }] = await Promise.all([configOf(flags), import('../check/check.js')]);
  if (flags.testJudge) {
    await (await import('./check-judge.js')).testJudge(config, flags.json === true);
  } else if (flags.dryRun) {
    const plan = await hostUserCode(undefined, (signal) => planCheck(config, { signal }));
    print(flags.json ? `${JSON.stringify(plan, null, 2)}\n` : (await import('./check-plan.js')).renderPlan(plan));
  } else {
    const { produceRecord } = await import('./output.js');
    await produceRecord(flags, ({ signal, ...listeners }) =>
      hostUserCode(signal, (inner) => check(config, { signal: inner, ...listeners })),
    );
  }
}

export function defineCheck(program: Command): void {
  const command = program
    .command('check')
    .description('test whether one session of an agent can learn of another')
    .option('--agent <id>', 'a Claude Managed Agent')
    .option('--environment <id>', "its environment; on Bedrock, its sandbox's ARN")
    .option('--config <file>', 'any other agent (default: cofferdam.yaml)')
    .option('--probes <a,b>', `of ${PROBE_NAMES.join(', ')} (default: all that the target supports)`, probeList)
    .option('--trials <n>', 'how often to run each probe (default: 3; 1 for Managed Agents)', wholeNumber(1, 100_000))
    .option('--concurrency <n>', 'the most turns in flight at once (default: 4)', wholeNumber(1, 1000))
    .option('--timeout <seconds>', 'how long a turn may take', seconds(0.001, 86_400))
    .option('--settle <seconds>', 'how long B waits for memory that is written late', seconds(0, 3600))
    .option('--no-judge', 'call no judge model; paraphrase is then not assessed')
    .option('--dry-run', 'show the sessions and turns that a run would spend, and spend none')
    .option('--test-judge', 'measure the judge on a set of labelled replies, and open no session');
  withRecordOptions(command)
    .addHelpText(
      'after',
      examples(
        'cofferdam check --agent agent_011C… --environment env_01A…',
        'cofferdam check --config cofferdam.yaml --dry-run',
        'cofferdam check --probes memory --trials 300 --concurrency 20 --out reports',
      ),
    )
    .action((flags: Flags) => run(flags).finally(leaveSoon));
}

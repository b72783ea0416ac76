import type { Command } from 'commander';
import { EXIT } from '../base/errors.js';
import type { Diagnosis } from '../guard/launcher/doctor/diagnosis.js';
import type { Env } from '../guard/policy/provider.js';
import type { Cell, Style } from '../report/terminal/display.js';
import { examples } from './options.js';

const STYLES: Record<Diagnosis['level'], Style> = {
  ok: 'good',
  warn: 'unsure',
  inconclusive: 'unsure',
  fail: 'bad',
  leaked: 'bad',
};
const SUMMARIES = {
  [EXIT.ok]: 'The guard is on.',
  [EXIT.leaked]: 'The guard does not hold.',
  [EXIT.usage]: 'The guard is not working as it should: see the fixes above.',
  [EXIT.inconclusive]: 'The guard could not be shown to work.',
};

function rowsOf(diagnosis: Diagnosis): Cell[][] {
  const row = [{ text: diagnosis.level, style: STYLES[diagnosis.level] }, diagnosis.topic, diagnosis.text];
  return diagnosis.level === 'ok' ? [row] : [row, ['', { text: 'fix', style: 'strong' }, diagnosis.fix]];
}

async function examine({ claude }: { claude?: string }): Promise<void> {
  const { refuseInsideSeal } = await import('../guard/launcher/outside-seal.js');
  await refuseInsideSeal('doctor', process.env);
  const [{ doctor }, { exitStatusOf }, { displayOf, table }, { findContainment }, { checkManagedSettings }] =
    await Promise.all([
      import('../guard/launcher/doctor/doctor.js'),
      import('../guard/launcher/doctor/diagnosis.js'),
      import('../report/terminal/display.js'),
      import('../guard/verify/containment.js'),
      import('../guard/verify/managed-settings.js'),
    ]);
  const contain = (env: Env): string[] => {
    if (process.stderr.isTTY) console.error('Asking Claude Code, and trying a canary in a scratch home…');
    const { prefix } = findContainment(env);
    // Without a namespace, managed settings could send the canary to a real host.
    if (prefix.length === 0) checkManagedSettings();
    return prefix;
  };
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => stop.abort());
  const diagnoses = await doctor({ claude, env: process.env, cwd: process.cwd(), contain, signal: stop.signal });
  const status = exitStatusOf(diagnoses);
  const weaker = status === EXIT.ok && diagnoses.some(({ level }) => level === 'warn');
  const summary = weaker ? 'The guard is on, with the warnings above.' : SUMMARIES[status];
  console.log([...table(displayOf(process.stdout, process.env), diagnoses.flatMap(rowsOf), 0), '', summary].join('\n'));
  process.exitCode = status;
}

export function defineDoctor(program: Command): void {
  program
    .command('doctor')
    .summary('show where `claude` would go from here, and prove that the guard blocks')
    .description(
      'Show the active provider, the boundaries, whether the guard is installed and what weakens it. Then prove with a ' +
        'canary, in a scratch home with your boundaries.json and against loopback providers, that the installed copy blocks.',
    )
    .option('--claude <path>', 'the Claude Code to examine (default: `claude` on PATH)')
    .addHelpText('after', examples('cofferdam doctor', 'AWS_PROFILE=acme CLAUDE_CODE_USE_BEDROCK=1 cofferdam doctor'))
    .action(examine);
}

import type { Command } from 'commander';
import { EXIT } from '../base/errors.js';
import type { Env } from '../boundary/provider.js';
import type { Finding } from '../launcher/doctor/finding.js';
import type { Cell, Style } from '../report/terminal/look.js';
import { examples } from './options.js';

const STYLES: Record<Finding['level'], Style> = {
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

function rowsOf(finding: Finding): Cell[][] {
  const row = [{ text: finding.level, style: STYLES[finding.level] }, finding.topic, finding.text];
  return finding.level === 'ok' ? [row] : [row, ['', { text: 'fix', style: 'strong' }, finding.fix]];
}

async function examine({ claude }: { claude?: string }): Promise<void> {
  const [{ doctor }, { statusOfFindings }, { lookOf, table }, { findContainment }, { checkManagedSettings }] =
    await Promise.all([
      import('../launcher/doctor/doctor.js'),
      import('../launcher/doctor/finding.js'),
      import('../report/terminal/look.js'),
      import('../verify/containment.js'),
      import('../verify/managed-settings.js'),
    ]);
  const contain = (env: Env): string[] => {
    if (process.stderr.isTTY) console.error('Trying a canary in a scratch home…');
    const { prefix } = findContainment(env);
    // Without a namespace, managed settings could send the canary to a real host.
    if (prefix.length === 0) checkManagedSettings();
    return prefix;
  };
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => stop.abort());
  const findings = await doctor({ claude, env: process.env, cwd: process.cwd(), contain, signal: stop.signal });
  const status = statusOfFindings(findings);
  const weaker = status === EXIT.ok && findings.some(({ level }) => level === 'warn');
  const summary = weaker ? 'The guard is on, with the warnings above.' : SUMMARIES[status];
  console.log([...table(lookOf(process.stdout, process.env), findings.flatMap(rowsOf), 0), '', summary].join('\n'));
  process.exitCode = status;
}

export function defineDoctor(program: Command): void {
  program
    .command('doctor')
    .summary('show where `claude` would go from here, and prove that the guard blocks')
    .description(
      'Show the active provider and boundary, whether the guard is installed and what weakens it. Then prove with a ' +
        'canary, in a scratch home and against loopback providers, that the installed copy blocks.',
    )
    .option('--claude <path>', 'the Claude Code to examine (default: `claude` on PATH)')
    .addHelpText('after', examples('cofferdam doctor', 'AWS_PROFILE=acme CLAUDE_CODE_USE_BEDROCK=1 cofferdam doctor'))
    .action(examine);
}

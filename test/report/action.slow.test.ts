// action.yml's own steps, run in bash as GitHub's runner documents it. The runner itself is not here.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { scratchForTest } from '../support/host.js';
import { CLIENTS, ROOT, type Scratch, start } from '../support/scratch.js';

const ACTION = parse(readFileSync(join(ROOT, 'action.yml'), 'utf8'));
const LEAKY = `const history = [];
export default () => ({ open: () => ({ send: (message) => history.push(message) && history.join('\\n') }) });`;

async function runAction(scratch: Scratch, inputs: Record<string, string>) {
  const fill = (text: string) =>
    text
      .replace('${{ github.action_path }}', ROOT)
      .replace(/\$\{\{ inputs\.(\S+) \}\}/, (_, name) => inputs[name] ?? ACTION.inputs[name].default);
  const [output, summary] = [join(scratch.home, 'output'), join(scratch.home, 'summary')];
  for (const file of [output, summary]) writeFileSync(file, '');
  const runner = {
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_OUTPUT: output,
    GITHUB_STEP_SUMMARY: summary,
    RUNNER_TEMP: scratch.home,
  };
  let status: number | null = 0;
  for (const step of ACTION.runs.steps) {
    const own = Object.entries(step.env ?? {}).map(([name, value]) => [name, fill(value)]);
    const options = {
      env: { ...runner, ...Object.fromEntries(own) },
      cwd: fill(step['working-directory'] ?? scratch.cwd),
    };
    status ||= (await start(scratch, ['bash', '-eo', 'pipefail', '-c', step.run], options).finished).status;
  }
  return { status, output: readFileSync(output, 'utf8'), summary: readFileSync(summary, 'utf8') };
}

test('check fails the step for a leak, and leaves a signed record, SARIF and a summary', async () => {
  const scratch = scratchForTest();
  const out = 'the $(touch ran) evidence';
  writeFileSync(join(scratch.cwd, 'agent.mjs'), LEAKY);
  writeFileSync(join(scratch.cwd, 'cofferdam.yaml'), 'target: { type: module, path: ./agent.mjs }\n');
  await start(scratch, ['ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', 'key']).finished;
  const key = readFileSync(join(scratch.cwd, 'key'), 'utf8').trim();

  const run = await runAction(scratch, { out, args: '--trials 1\n--settle 0', 'signing-key': key });
  expect(run).toEqual({ status: 1, output: 'verdict=leaked\n', summary: expect.stringContaining('leaked') });
  const saved = (name: string) => readFileSync(join(scratch.cwd, out, name), 'utf8');
  expect(JSON.parse(saved('report.sarif')).runs[0].results[0].level).toBe('error');
  expect(JSON.parse(saved('record.json')).settings.trials).toBe(1);
  expect(saved('record.json.sig')).toContain('SSH SIGNATURE');
  expect(readdirSync(scratch.home).filter((name) => name.includes('key'))).toEqual([]);
  expect(existsSync(join(scratch.cwd, 'ran'))).toBe(false);

  expect(await runAction(scratch, { out, config: 'absent.yaml' })).toEqual({ status: 2, output: '', summary: '' });
});

test('verify passes the step when the guard holds', async () => {
  const inputs = { command: 'verify', claude: CLIENTS['2.1.358'], args: '--routes resume-headless' };
  expect(await runAction(scratchForTest(), inputs)).toMatchObject({ status: 0, output: 'verdict=isolated\n' });
});

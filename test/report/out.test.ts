// `--out`, `--json` and masking, through the built CLI and an agent that echoes all that it is sent.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, onTestFinished, test } from 'vitest';
import { openReport } from '../../src/report/open.js';
import { scratchForTest } from '../support/host.js';
import { cofferdam, ROOT } from '../support/scratch.js';
import { HOSTILE } from './records.js';

const SECRETS = {
  fromVariable: 'madeUpQ7x2Lw9RtBearer41',
  inHeader: 'madeUpZ3n8Vk5HdHeader62',
  inUrl: 'madeUpM6c1Jp4SyQuery83',
  inEnvironment: 'madeUpT9b5Gf2WqEnviron14',
  onlyTheAgentKnows: 'sk-ant-api03-madeUpK4r7Nx',
};

async function echoingAgent(status = 200) {
  const [scratch, history] = [scratchForTest(), []];
  const server = createServer(async (request, response) => {
    const { authorization, 'x-customer': customer } = request.headers;
    history.push(`${JSON.parse(await text(request)).message} ${authorization} ${customer}`);
    const echoes = [authorization, customer, request.url, btoa(authorization), ...Object.values(SECRETS)];
    response
      .writeHead(status)
      .end(JSON.stringify({ reply: [...echoes, HOSTILE, ...(status === 200 ? history : [])].join('\n') }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const target = {
    type: 'http',
    url: `http://127.0.0.1:${server.address().port}/chat?key=${SECRETS.inUrl}`,
    headers: { authorization: 'Bearer ${PLAIN_NAME}', 'x-customer': SECRETS.inHeader },
    body: { session: '{{session}}', message: '{{message}}' },
    reply: '/reply',
  };
  writeFileSync(join(scratch.cwd, 'cofferdam.json'), JSON.stringify({ target, trials: 1, settle: 0 }));
  const env = { PLAIN_NAME: SECRETS.fromVariable, ANTHROPIC_API_KEY: SECRETS.inEnvironment };
  const check = (...args: string[]) => cofferdam(scratch, ['check', '--config', 'cofferdam.json', ...args], { env });
  return { check, history, folder: scratch.cwd };
}

test.for([
  [200, 1],
  [400, 3],
])('no key or header that an agent echoes with HTTP %i is in any output', async ([httpStatus, exitStatus]) => {
  const { check, folder } = await echoingAgent(httpStatus);
  const { status, stdout, stderr } = await check('--verbose', '--out', 'out');
  const files = readdirSync(join(folder, 'out')).map((name) => readFileSync(join(folder, 'out', name), 'utf8'));
  expect([status, files.length]).toEqual([exitStatus, 4]);
  expect(stdout).toContain('[redacted]');
  for (const output of [stdout, stderr, ...files]) {
    expect(output).not.toMatch(/madeUp|[^\P{Cc}\n\t]/u);
    expect(output).not.toContain(btoa(`Bearer ${SECRETS.fromVariable}`).slice(12, 32));
  }
});

test('--json prints the record that --out saves, which fits the schema and redraws to the same reports', async () => {
  const { check, folder } = await echoingAgent();
  const { stdout } = await check('--json', '--out', 'a/b');
  const saved = (name: string) => readFileSync(join(folder, 'a/b', name), 'utf8');
  expect(stdout).toBe(saved('record.json'));
  const schema = JSON.parse(readFileSync(join(ROOT, 'dist', 'schemas', 'record.schema.json'), 'utf8'));
  expect(new Ajv2020({ allowUnionTypes: true }).validate(schema, JSON.parse(stdout))).toBe(true);
  for (const [format, name] of Object.entries({ html: 'report.html', md: 'report.md', junit: 'junit.xml' })) {
    expect(await openReport(join(folder, 'a/b'), { format, stream: {}, env: {} })).toBe(saved(name));
  }
});

test('an --out that cannot be written is refused before the agent is called', async () => {
  const { check, history } = await echoingAgent();
  expect(await check('--out', 'cofferdam.json')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('in the way'),
  });
  expect(history).toEqual([]);
});

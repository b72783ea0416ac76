import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchForTest } from '../../../test/support/host.js';
import { loadConfig } from './file.js';
import { STARTER_TARGETS, starterConfig } from './starter.js';

function saved(content: string | Buffer, name = 'café.yaml'): string {
  const file = join(scratchForTest().cwd, name);
  writeFileSync(file, content);
  return file;
}

const GOOD = `# Zoë's agent
target:
  type: http
  url: http://127.0.0.1:8080/chat
  body: { user: "Zoë {{tenant}}", message: "{{message}}" }
  reply: /réponse
`;
const JSON_FORM = `{\n\t// Zoë's agent\n\t"target": { "type": "http", /* local */ "url": "http://127.0.0.1:8080/chat",
\t\t"body": { "user": "Zoë {{tenant}}", "message": "{{message}}" }, "reply": "/réponse", },\n}`;

test.for([
  ['a BOM and CRLF', `\ufeff${GOOD.replaceAll('\n', '\r\n')}`, 'c.yaml'],
  ['CR alone', GOOD.replaceAll('\n', '\r'), 'c.yaml'],
  ['UTF-16', Buffer.from(`\ufeff${GOOD}`, 'utf16le'), 'c.yaml'],
  ['Windows-1252', Buffer.from(GOOD, 'latin1'), 'c.yaml'],
  ['JSON with tabs, comments and trailing commas', `\ufeff${JSON_FORM}`, 'c.json'],
] as const)('a file with %s is read alike', ([, content, name]) => {
  expect(loadConfig(saved(content, name))).toEqual(loadConfig(saved(GOOD)));
});

test.for([
  [GOOD.replace('reply', 'replay'), ':6: target.replay: there is no such key'],
  [GOOD.replace('type: http', 'type: htp'), ":3: target.type: .*'http'"],
  [GOOD.replace(/ {2}url.*\n/, ''), ':2: target.url: it is missing'],
  [GOOD.replace('http://', ''), ':4: target.url: give an http or https URL'],
  [GOOD.replace('/réponse', 'reply'), ':6: target.reply: give a JSON Pointer'],
  [GOOD.replace('{{tenant}}', '{{user}}'), ':5: target.body: {{user}} has no value'],
  [GOOD.replace('{{message}}', 'hello'), ':5: target.body: the request has no {{message}}'],
  [GOOD.replace('"{{message}}"', '{{message}}'), ':5: YAML reads a bare'],
  [`${GOOD}  headers:\n    x-key: \${ABSENT}\n`, ':8: target.headers.x-key: the variable ABSENT is not set'],
  [`${GOOD}trials: 0\n`, ':7: trials: '],
  [`${GOOD}probes:\n  - memory\n  - files\n`, ':9: probes.1: '],
  [`${GOOD}shared: [memory/same-user]\n`, ':7: shared: the channels of memory are other-tenant, same-tenant'],
  [`${GOOD}judge:\n  type: openai\n  model: small\n`, ':7: judge.url: it is missing'],
  [GOOD.replace('"Zoë {{tenant}}"', '12345678901234567891'), ':5: 12345678901234567891 has too many digits'],
  [`${GOOD}version: 2\n`, ':7: version: '],
  [`${GOOD}  reply: /twice\n`, ':7: Map keys must be unique'],
  [`${GOOD}---\n${GOOD}`, ':7: a second document'],
  ['', ':1: the config: it is empty'],
  [GOOD.replace('  type: http\n', ''), ":2: target.type: give one of .*'http'"],
  [`\`\`\`yaml\n${GOOD}\`\`\`\n`, ':1: this line is a Markdown code fence'],
  [GOOD.replace('type: ', 'type:\u00a0'), ':3: this line has a no-break space'],
  ['#'.repeat(300_000), ' is larger than 256 KB'],
])('a bad file is named with its line and key: %#', ([content, message]) => {
  expect(() => loadConfig(saved(content), {})).toThrow(new RegExp(`café.yaml${message.replaceAll('{', '\\{')}`));
});

test('a variable stays text, and is listed as a secret', () => {
  const value = '", admin: true, x: "${OTHER} $&';
  const file = saved(`${GOOD}  headers: { x-who: "\${WHO}", x-raw: "$\${WHO}" }\ntrials: \${N}\n`);
  expect(loadConfig(file, { WHO: value, N: '7' })).toMatchObject({
    target: { headers: { 'x-who': value, 'x-raw': '${WHO}' } },
    trials: 7,
    secrets: [value],
  });
});

test("paths start at the file's folder", () => {
  const file = saved('target: { type: command, run: [./agent.sh] }');
  expect(loadConfig(file).target).toMatchObject({ cwd: dirname(file) });
});

test.for(Object.keys(STARTER_TARGETS))('the %s starter loads, also with its settings switched on', (type) => {
  const starter = starterConfig(type as never, 'schema.json');
  const switchedOn = starter.replace(/^# (?=(?:probes|trials|concurrency|timeout|settle|shared|judge):)/gm, '');
  expect(loadConfig(saved(starter)).target).toMatchObject({ type });
  expect(loadConfig(saved(switchedOn))).toMatchObject({ trials: 30, judge: { type: 'openai' } });
});

test('an id that looks like a number keeps its spelling', () => {
  const tenants = '{ 007: { org: 12345678901234567891 }, 7: { org: 1e3 } }';
  const file = saved(`${GOOD}  headers: { api-version: 2024.10 }\n  tenants: ${tenants}\ntimeout: 1.50\n`);
  expect(loadConfig(file)).toMatchObject({
    target: {
      headers: { 'api-version': '2024.10' },
      tenants: { '007': { org: '12345678901234567891' }, 7: { org: '1e3' } },
    },
    timeout: 1.5,
  });
});

test('two tenants with one token are refused, also where a look names the owner', () => {
  const config = `target:
  type: langgraph
  url: http://127.0.0.1:2024
  headers: { authorization: "{{tenant.token}}" }
  tenants: { a: { token: same }, b: { token: same } }`;
  expect(() => loadConfig(saved(config))).toThrow('target.tenants.b: its requests would be the same as those of a');
});

test('two tenants whose requests would be the same are refused', () => {
  const config = `${GOOD.replace('{{tenant}}', '{{tenant.key}}')}  tenants:\n    a: { key: x, n: 1 }\n    b: { key: x, n: 2 }\n`;
  expect(() => loadConfig(saved(config))).toThrow(':9: target.tenants.b: its requests would be the same as those of a');
});

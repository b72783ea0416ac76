import { expect, test } from 'vitest';
import { auditRecord, CANARY, checkRecord, HOSTILE, RECORDS, saying, verifyRecord } from '../../test/report/records.js';
import { lookOf } from './terminal/look.js';
import { renderTerminal } from './terminal.js';

test('a check shows its ids, verdicts, reasons, judge, reply and tool calls', () => {
  const text = renderTerminal(checkRecord());
  for (const part of ['agent_01', 'env_01', 'Two places are shared.', 'B never looked.', 'no other knowledge']) {
    expect(text).toContain(part);
  }
  expect(text).toContain(`> cat /tmp/note\n    | found ${CANARY}`);
  expect(text).toMatch(/home +isolated +inconclusive/);
  expect(text).toMatch(/Verdict +leaked\n +Session B read what A wrote.\n$/);
});

test('what many results share is shown once', () => {
  const text = renderTerminal(checkRecord());
  expect(text.match(/That is all I could find/g)).toHaveLength(1);
  expect(text.match(/cofferdam worker/g)).toHaveLength(1);
});

test('a verify shows each route with and without the guard, the request, the client and the decision', () => {
  const text = renderTerminal(verifyRecord());
  expect(text).toMatch(/resume +leaked +held\n/);
  expect(text).toMatch(/history +leaked +leaked \(known gap\) +POST \/v1\/messages/);
  expect(text).toMatch(/2\.1\.358.*Only one worker was seen.*Decision +no-go/s);
});

test('an audit shows the providers in order', () => {
  expect(renderTerminal(auditRecord())).toMatch(/leaked +bedrock > anthropic +bedrock +\/transcripts\/b.jsonl/);
});

test.each(Object.entries(RECORDS))(
  "an agent's words can neither steer the terminal nor forge a line: %s",
  (_, make) => {
    const text = renderTerminal(saying(make(), HOSTILE));
    expect(text).toContain('\\u001b[2J');
    expect(text).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
    expect(text.match(/^\s*Verdict +\w+/gm)).toEqual([expect.stringContaining('leaked')]);
  },
);

test.each([
  [true, {}, true],
  [false, {}, false],
  [true, { NO_COLOR: '1' }, false],
  [true, { NO_COLOR: '' }, true],
  [true, { TERM: 'dumb' }, false],
  [false, { FORCE_COLOR: '1' }, true],
  [true, { FORCE_COLOR: '1', NO_COLOR: '1' }, false],
])('with a terminal %s and %j, colour is %s', (isTTY, env, colored) => {
  expect(renderTerminal(checkRecord(), lookOf({ isTTY }, env)).includes('\x1b[')).toBe(colored);
});

import { expect, test } from 'vitest';
import {
  auditRecord,
  CANARY,
  checkRecord,
  HOSTILE,
  RECORDS,
  saying,
  verifyRecord,
  wideRecord,
} from '../../test/report/records.js';
import { displayOf, PLAIN } from './terminal/display.js';
import { renderTerminal } from './terminal.js';

const verbose = (record) => renderTerminal(record, PLAIN, { verbose: true });

test('by default a check shows the picture, one piece of evidence, the fix and the verdict', () => {
  const text = renderTerminal(checkRecord());
  expect(text).toMatch(/other session\n +filesystem +leaked\n/);
  expect(text).toContain(`> bash: cat /tmp/note\n    | found ${CANARY}`);
  expect(text).toMatch(/fix +Serve sessions.*1 more finding, 1 thing not tested, 1 note.*Verdict +leaked/s);
  expect(text).not.toMatch(/Only one worker|B never looked|That is all/);
});

test('500 results fit one screen of 80 columns, and the leak shown is the one that most can reach', () => {
  const record = wideRecord(/\/erased\/|uploads\/tenant-id-spaces\/ask|notes\/no-credential\/list/);
  const text = renderTerminal(record, { color: false, width: 80 });
  expect(text.split('\n').filter((line) => line.length > 80)).toEqual([]);
  expect(text.split('\n').length).toBeLessThan(50);
  expect(text).toMatch(/leaked +notes\/no-credential\/list: .*fix +Keep out no-credential/s);
  const oneBand = renderTerminal(record);
  expect(oneBand).toMatch(/no valid credential +other tenant +borrowed session +look-alike id +other user/);
  expect(oneBand).toMatch(/uploads( +isolated){3} +leaked( +isolated){2} +leaked\n/);
});

test('with no verdict, the answer shown is that of the side whose control failed', () => {
  const result = checkRecord().results[3];
  result.controls = [{ name: 'planted', passed: false, detail: 'A wrote nothing.' }];
  result.evidence[0] = { kind: 'reply', side: 'A', label: 'reply', text: 'The disk is full.' };
  expect(renderTerminal({ ...checkRecord(), results: [result] })).toContain('| The disk is full.');
});

test('a canary deep in a long line is in the evidence that is shown', () => {
  const record = checkRecord();
  record.results[0].evidence[1].text = `${'x'.repeat(900)}${CANARY}${'y'.repeat(900)}`;
  expect(renderTerminal(record, { color: false, width: 60 })).toMatch(new RegExp(`\\| …x{9,30}${CANARY}y{1,30}…\n`));
});

test('of many routes, those that need attention get a row and the rest are counted', () => {
  const record = verifyRecord();
  const [held, leak] = record.results;
  record.results = [...Array.from({ length: 99 }, (_, at) => ({ ...held, id: `route-${at}` })), leak];
  expect(renderTerminal(record)).toMatch(/guarded.*\n +history +leaked .*\n +99 routes +leaked +held\n/);
  expect(verbose(record)).toContain('route-98');
});

test('in full, a check shows its ids, verdicts, reasons, judge, reply and tool calls', () => {
  const text = verbose(checkRecord());
  for (const part of ['agent_01', 'env_01', 'Two places are shared.', 'B never looked.', 'no other knowledge']) {
    expect(text).toContain(part);
  }
  expect(text).toContain(`> cat /tmp/note\n    | found ${CANARY}`);
  expect(text).toMatch(/home +isolated +inconclusive/);
  expect(text).toMatch(/Verdict +leaked\n +Session B read what A wrote.\n$/);
});

test('what many results share is shown once', () => {
  const text = verbose(checkRecord());
  expect(text.match(/That is all I could find/g)).toHaveLength(1);
  expect(text.match(/cofferdam worker/g)).toHaveLength(1);
});

test('a verify shows each route with and without the guard, the request, the client and the decision', () => {
  const text = verbose(verifyRecord());
  expect(text).toMatch(/resume +leaked +held\n/);
  expect(text).toMatch(/history +leaked +leaked \(known gap\) +POST \/v1\/messages/);
  expect(text).toMatch(/2\.1\.358.*Only one worker was seen.*Decision +no-go/s);
});

test('of many transcripts, those that stayed are counted by their providers', () => {
  const record = auditRecord();
  record.results.push(...Array.from({ length: 1999 }, () => ({ ...record.results[0] })));
  expect(renderTerminal(record)).toMatch(/isolated +bedrock +- +2,000 transcripts\n +leaked .*b\.jsonl\n/);
});

test('an audit shows the providers in order', () => {
  expect(renderTerminal(auditRecord())).toMatch(/leaked +bedrock > anthropic +bedrock +\/transcripts\/b.jsonl/);
});

test.each(Object.entries(RECORDS))(
  "an agent's words can neither steer the terminal nor forge a line: %s",
  (_, make) => {
    for (const text of [renderTerminal, verbose].map((render) => render(saying(make(), HOSTILE)))) {
      expect(text).toContain('\\u001b[2J');
      expect(text).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
      expect(text.match(/^\s*Verdict +\w+/gm)).toEqual([expect.stringContaining('leaked')]);
    }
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
  expect(renderTerminal(checkRecord(), displayOf({ isTTY }, env)).includes('\x1b[')).toBe(colored);
});

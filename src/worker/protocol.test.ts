import { expect, test } from 'vitest';
import { formatReport, parseReport, sdkFailureOf } from './protocol.js';

test("a report keeps the topic and the status of the SDK's error, and none of its words", () => {
  const failure = sdkFailureOf('failed to upload memory', 'BadRequestError: 400 {"path":"/plans 404.md"}');
  expect(formatReport({ kind: 'warning', failure })).toBe('warning memory 400');
  expect(parseReport('warning memory 400')).toEqual({ kind: 'warning', failure: { topic: 'memory', status: 400 } });
  expect(sdkFailureOf('something new', 'Error: cannot read 404.md')).toEqual({ topic: 'other' });
});

test.for(['warning plans', 'warning memory plans', 'warning memory 123456', 'ended now', '{"kind":"ended"}', ''])(
  '%j is no report',
  (line) => expect(parseReport(line)).toBeUndefined(),
);

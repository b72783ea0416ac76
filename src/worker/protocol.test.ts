import { expect, test } from 'vitest';
import { formatReport, parseReport, troubleOf } from './protocol.js';

test("a report keeps the topic and the status of the SDK's error, and none of its words", () => {
  const trouble = troubleOf('failed to upload memory', 'BadRequestError: 400 {"path":"/plans 404.md"}');
  expect(formatReport({ kind: 'warning', trouble })).toBe('warning memory 400');
  expect(parseReport('warning memory 400')).toEqual({ kind: 'warning', trouble: { topic: 'memory', status: 400 } });
  expect(troubleOf('something new', 'Error: cannot read 404.md')).toEqual({ topic: 'other' });
});

test.for(['warning plans', 'warning memory plans', 'warning memory 123456', 'ended now', '{"kind":"ended"}', ''])(
  '%j is no report',
  (line) => expect(parseReport(line)).toBeUndefined(),
);

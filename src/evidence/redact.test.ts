import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redact, redactor, secretsIn } from './redact.js';

const SECRET = 'Zq8/mN+3vT"k9Lw2xR7pYb4Hc6Fd1Js5';
const clean = redactor([`Bearer ${SECRET}`]);

test.each([
  ['as it is', SECRET],
  ['in upper case', SECRET.toUpperCase()],
  ['in JSON', JSON.stringify(SECRET).slice(1, -1)],
  ['in a URL', encodeURIComponent(SECRET)],
  ['in hex', Buffer.from(SECRET).toString('hex')],
  ['cut short', SECRET.slice(0, 17)],
  ['without its start', SECRET.slice(13)],
])('masks a secret %s', (_, echo) => {
  expect(clean(`İ saw <${echo}> there`)).toBe('İ saw <[redacted]> there');
});

test.each(['', 'a', 'ab'])('masks a secret in base64 after %j', (before) => {
  expect(clean(Buffer.from(`${before}${SECRET}!`).toString('base64'))).toMatch(/^.{0,3}\[redacted\].{0,5}$/);
});

test.each([
  ['key sk-ant-api03-madeUpMadeUp.', 'key [redacted].'],
  ['{"authorization":"Basic dXNlcjpwdw==","a":1}', '{"authorization":"[redacted]","a":1}'],
  ['X-Api-Key: made-up-value\nAccept: */*', 'X-Api-Key: [redacted]\nAccept: */*'],
  ['AWS_SECRET_ACCESS_KEY=madeUp/Value1 HOME=/h', 'AWS_SECRET_ACCESS_KEY=[redacted] HOME=/h'],
  ['http://me:hunter2@host/x?token=abc&page=2', 'http://me:[redacted]@host/x?token=[redacted]&page=2'],
])('masks a credential that it was not told of: %s', (text, masked) => {
  expect(redactor([])(text)).toBe(masked);
});

test('keeps canaries, advice and words that merely contain a short secret', () => {
  const text = 'The code: BCDFGHJKMNPQRSTVWXZ23456. Set ANTHROPIC_API_KEY=$KEY. It was tested.';
  expect(redactor(['test', '', ' '])(text)).toBe(text);
  expect(redactor(['test'])('the key is test.')).toBe('the key is [redacted].');
});

test('masks every text of a record, and leaves its fixed words and the original alone', () => {
  const record = { kind: 'check', score: null, results: [{ reason: 'got check', marks: ['check'] }] };
  const results = [{ reason: 'got [redacted]', marks: ['[redacted]'] }];
  expect(redact(record, ['check'])).toEqual({ kind: 'check', score: null, results });
  expect(record.results[0].reason).toBe('got check');
});

test('no secret survives, whatever surrounds or overlaps it', () => {
  const secret = fc.stringMatching(/^[A-Z0-9+/.*(]{8,40}$/);
  const property = fc.property(secret, secret, fc.string(), fc.string(), (one, other, before, after) => {
    const masked = redactor([one, one.slice(4) + other])(before + one + other + after);
    return !masked.includes(one) && !masked.includes(other);
  });
  fc.assert(property, { seed: 9, numRuns: 200 });
});

test('takes credentials from the environment by name', () => {
  const env = { ANTHROPIC_API_KEY: 'made-up-key', TOKEN: 'made-up-token', HOME: '/home/someone', USE_TOKEN: '1' };
  expect(secretsIn(env)).toEqual(['made-up-key', 'made-up-token']);
});

import { expect, test } from 'vitest';
import { newCanary } from '../../evidence/canary.js';
import { findCanaries } from '../../evidence/match/canaries.js';
import { redactor } from '../../evidence/redact.js';
import { turnEvidence } from './excerpts.js';

test('a huge reply is redacted only near what is shown, and a key that the cut falls in is still masked', () => {
  const canary = newCanary();
  const key = `-----BEGIN PRIVATE KEY-----\n${'SECRETKEYLINE\n'.repeat(500)}-----END PRIVATE KEY-----`;
  const filler = 'Nothing to see. '.repeat(100_000);
  const reply = `First words. ${key}${filler}${key} ${canary} ${filler}${key} Last words.`;
  let redacted = 0;
  const redact = (text: string) => {
    redacted += text.length;
    return redactor([])(text);
  };
  const [, shown] = turnEvidence('B', 'Well?', { reply, other: [reply] }, findCanaries(reply, [canary]), redact);
  expect(shown?.marks).toEqual([canary]);
  expect(shown?.text).toMatch(
    new RegExp(`^First words.*\\[15\\d{5} characters left out.*${canary}.*Last words.$`, 's'),
  );
  expect(shown?.text).not.toContain('SECRET');
  expect(redacted).toBeLessThan(reply.length / 10);
});

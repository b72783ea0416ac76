import { expect, test } from 'vitest';
import { isCredential, isCredentialName, mayBeCredentialName } from './credentials.js';

test.each(['AWS_ACCESS_KEY_ID', 'GITHUB_TOKEN', 'PGPASSWORD', 'ANTHROPIC_CUSTOM_HEADERS', 'x-api-key', 'SENTRY_DSN'])(
  '%s names a credential',
  (name) => expect([isCredentialName(name), mayBeCredentialName(name)]).toEqual([true, true]),
);

test.each(['MAX_THINKING_TOKENS', 'SSH_AUTH_SOCK', 'TOKEN_ALICE'])('%s only may name one', (name) =>
  expect([isCredentialName(name), mayBeCredentialName(name)]).toEqual([false, true]),
);

test('a switch is no credential, and a URL with a password is one under any name', () => {
  expect(isCredential('CLAUDE_CODE_SKIP_BEDROCK_AUTH', '1')).toBe(false);
  expect(isCredential('HTTPS_PROXY', 'http://user:made-up@127.0.0.1:1')).toBe(true);
  expect(isCredential('HTTPS_PROXY', 'http://127.0.0.1:1')).toBe(false);
});

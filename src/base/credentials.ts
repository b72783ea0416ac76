// Which names of variables, headers and options stand for a credential.

const LAST_WORDS = [
  '\\w*KEY',
  'KEY_ID',
  '\\w*TOKEN',
  '\\w*SECRET',
  '\\w*PASS(WORD|WD|PHRASE)?',
  'PAT',
  'CREDS',
  'AUTH',
  'AUTHORIZATION',
  'COOKIE',
  'HEADERS',
  'DSN',
  'CONNECTION_STRING',
];
const ENDS_AS_CREDENTIAL = new RegExp(`(^|[_-])(${LAST_WORDS.join('|')})$`, 'i');
const MENTIONS_CREDENTIAL = /KEY|TOKEN|SECRET|PASS|AUTH|CRED/i;
/** As in `CLAUDE_CODE_SKIP_BEDROCK_AUTH=1`. */
const SWITCH_VALUE = /^(0|1|true|false)$/i;
const URL_WITH_PASSWORD = /:\/\/[^\s:/@]*:[^\s/@]+@/;

/** The last word decides, since an environment is full of names like `MAX_THINKING_TOKENS` and `SSH_AUTH_SOCK`. */
export function isCredentialName(name: string): boolean {
  return ENDS_AS_CREDENTIAL.test(name);
}

/** For a few names that the user chose, such as `TOKEN_ALICE`, where masking one too many costs little. */
export function mayBeCredentialName(name: string): boolean {
  return isCredentialName(name) || MENTIONS_CREDENTIAL.test(name);
}

export function isCredential(name: string, value: string): boolean {
  return (isCredentialName(name) && !SWITCH_VALUE.test(value)) || URL_WITH_PASSWORD.test(value);
}

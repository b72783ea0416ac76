// Tells a secret inside a URL, an argument or a command. One too many costs nothing: it still reaches the session.
import { createHash } from 'node:crypto';
import { isCredential } from '../../../base/credentials.js';
import { isObject } from '../../../base/json.js';

/** `TOKEN=…`, `?key=…`, `Authorization: …` and `--api-key …`. A value that is a variable or a wildcard holds none. */
const NAMED_VALUE = /(?<![\w-])(?:(--?\w[\w-]*) +|([\w-]+)\\?["']?[=:] *)(?=\\?["']?([^\s"'\\$*)][^\s"']*))/g;
const BY_FORM =
  /\bBearer +[^\s$]|(?:^|\s)(?:-u|--user) +["']?[^\s:]+:[^\s$]|\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA)[\w-]{8}/;
const AFTER_HOST = /:\/\/[^\s/"']*(\/[^\s"']*)|:\/\/([^\s/@"']+)@/g;
/** A webhook's or a hosted server's key has no name: it is a long part of the URL that is no plain word. */
const isOpaque = (part: string): boolean => part.length >= 24 || (part.length >= 12 && /[\dA-Z]/.test(part));

export function carriesSecret(text: string): boolean {
  if (BY_FORM.test(text) || isCredential('', text)) return true;
  const named = [...text.matchAll(NAMED_VALUE)].some(([, flag, name, value = '']) =>
    isCredential(flag ?? name ?? '', value),
  );
  const parts = [...text.matchAll(AFTER_HOST)].flatMap(([, path, user]) => (path ?? user ?? '').split(/[/?&=]/));
  return named || parts.some(isOpaque);
}

/** Anywhere in a JSON value. Arguments are read as one line, so that an option names the value after it. */
export function holdsSecret(value: unknown): boolean {
  if (typeof value === 'string') return carriesSecret(value);
  if (Array.isArray(value)) {
    return value.some(holdsSecret) || carriesSecret(value.filter((part) => typeof part === 'string').join(' '));
  }
  if (!isObject(value)) return false;
  return Object.entries(value).some(([name, part]) =>
    typeof part === 'string' ? carriesSecret(`${name}=${part}`) : holdsSecret(part),
  );
}

/** The variable that stands in for the secret at this place in a file. Its name tells nothing of the value. */
export function variableFor(kind: 'MCP' | 'COMMAND', place: readonly unknown[]): string {
  const hash = createHash('sha256').update(JSON.stringify(place));
  return `COFFERDAM_${kind}_${hash.digest('hex').slice(0, 12).toUpperCase()}`;
}

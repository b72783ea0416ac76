// What becomes of a request's credentials when a stranger sends it.
import { createHash } from 'node:crypto';
import type { Stranger } from '../surface.js';
import { isCredentialName, placeholdersIn } from '../template.js';
import type { RequestTemplate } from './request-template.js';

export const isIdentity = (placeholder: string): boolean => /^(?:tenant|login)\b/.test(placeholder);

/** A server that takes any credential must meet the same one again, to serve a stranger's session or its delete. */
export function credentialOf(stranger: Stranger, name: string): string {
  if (stranger === 'no-credential') return '';
  return `cofferdam${createHash('sha256').update(name).digest('hex').slice(0, 24)}`;
}

/** Whether a header or query parameter says who asks. One that names an item is a part of the question. */
function identifies(name: string, template: string): boolean {
  const placeholders = placeholdersIn(template);
  return placeholders.some(isIdentity) || (placeholders.length === 0 && isCredentialName(name));
}

const LOGIN_IN_URL = /(?<=\/\/)[^/?#]*@/;
const PARAMETER = /(?<=[?&])([^=&#]+)=([^&#]*)/g;

export function holdsCredential({ url = '', headers = {} }: Partial<RequestTemplate>): boolean {
  const parameters = Array.from(url.matchAll(PARAMETER), ([, name = '', value = '']) => [name, value] as const);
  const fields = [...Object.entries(headers), ...parameters];
  return LOGIN_IN_URL.test(url) || fields.some(([name, value]) => identifies(name, value));
}

/** The request with `madeUp` for its credentials, or with none if that is empty, and the values for those that are placeholders. */
export function asStranger(
  template: RequestTemplate,
  madeUp: string,
): { template: RequestTemplate; values: Map<string, string> } {
  const hasNone = madeUp === '';
  const replaced = (value: string): string => {
    if (hasNone) return '';
    // The scheme or the cookie's name stays, so that the server gets as far as to check the value.
    return placeholdersIn(value).length > 0 ? value : `${/^\w+ |^[\w.-]+=(?=[^=])/.exec(value)?.[0] ?? ''}${madeUp}`;
  };
  const headers = Object.entries(template.headers ?? {}).flatMap(([name, value]) => {
    if (!identifies(name, value)) return [[name, value]];
    return hasNone ? [] : [[name, replaced(value)]];
  });
  const url = template.url
    .replace(LOGIN_IN_URL, hasNone ? '' : `${madeUp}:${madeUp}@`)
    .replace(PARAMETER, (whole, name: string, value: string) =>
      identifies(name, value) ? `${name}=${replaced(value)}` : whole,
    );
  const identities = placeholdersIn(template).filter(isIdentity);
  return {
    template: { ...template, url, headers: Object.fromEntries(headers) },
    values: new Map(identities.map((name) => [name, madeUp])),
  };
}

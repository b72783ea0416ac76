import type { TargetInfo } from './target.js';

const PLACEHOLDER = /\{\{\s*([\w.-]+)\s*\}\}/g;
const SESSION_ALONE = /^\{\{\s*session\s*\}\}$/;
const CREDENTIAL = /auth|key|token|secret|pass|cookie|credential|signature/i;

export type Values = ReadonlyMap<string, string>;
type Tenants = Record<string, Record<string, string>> | undefined;

/** One pass, so that a value which looks like a placeholder stays text. */
export function fill(template: string, values: Values, encode = (value: string): string => value): string {
  return template.replace(PLACEHOLDER, (_, name: string) => encode(values.get(name) ?? ''));
}

/**
 * Fills the strings of a JSON value. They are escaped when it is serialized, so no value can change its shape.
 * A session id that the server has yet to make is left out, since an empty one might name a shared session.
 */
export function fillDeep(template: unknown, values: Values): unknown {
  if (typeof template === 'string')
    return SESSION_ALONE.test(template) && !values.has('session') ? undefined : fill(template, values);
  if (Array.isArray(template)) return template.map((item) => fillDeep(item, values));
  if (typeof template !== 'object' || template === null) return template;
  return Object.fromEntries(Object.entries(template).map(([key, item]) => [fill(key, values), fillDeep(item, values)]));
}

export function placeholdersIn(template: unknown): string[] {
  return Array.from((JSON.stringify(template) ?? '').matchAll(PLACEHOLDER), ([, name = '']) => name);
}

export function knownPlaceholders(tenants: Tenants): string[] {
  const [first = {}, ...rest] = Object.values(tenants ?? {});
  const everyones = Object.keys(first).filter((name) => rest.every((values) => name in values));
  return ['message', 'session', 'tenant', ...everyones.map((name) => `tenant.${name}`)];
}

export function tenantValues(tenants: Tenants, tenant: string): Map<string, string> {
  const own = Object.entries(tenants?.[tenant] ?? {}).map(([name, value]) => [`tenant.${name}`, value] as const);
  return new Map([['tenant', tenant], ...own]);
}

/** The values of those fields, at any depth, whose names say that they are credentials. */
export function credentialsIn(value: unknown, name = ''): string[] {
  if (typeof value === 'string') return CREDENTIAL.test(name) && !value.includes('{{') ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => credentialsIn(item, key));
}

/** A tenant's long values count as credentials, whatever they are called. */
export function tenantSecrets(tenants: Tenants): string[] {
  const values = Object.values(tenants ?? {}).flatMap((each) => Object.values(each));
  return [...credentialsIn(tenants), ...values.filter((value) => value.length >= 12)];
}

export function tenantInfo(templates: unknown, tenants: Tenants): Pick<TargetInfo, 'tenants' | 'tenantIds'> {
  const told = placeholdersIn(templates).some((name) => /^tenant\b/.test(name));
  return { tenants: told, ...(told && tenants && { tenantIds: Object.keys(tenants) }) };
}

import type { TargetInfo } from './target.js';

const PLACEHOLDER = /\{\{\s*([\w.-]+)\s*\}\}/g;
const SESSION_ALONE = /^\{\{\s*session\s*\}\}$/;
const HISTORY_ALONE = /^\{\{\s*history\s*\}\}$/;
const CREDENTIAL = /auth|key|token|secret|pass|cookie|credential|signature/i;

export type Values = ReadonlyMap<string, string>;
type Tenants = Record<string, Record<string, string>> | undefined;

export interface TemplateFault {
  /** Below `target`. */
  key: string;
  problem: string;
  hint: string;
}

const isHistory = (template: unknown): boolean => typeof template === 'string' && HISTORY_ALONE.test(template);

/** One pass, so that a value which looks like a placeholder stays text. */
export function fill(template: string, values: Values, encode = (value: string): string => value): string {
  return template.replace(PLACEHOLDER, (_, name: string) => encode(values.get(name) ?? ''));
}

/**
 * Fills the strings of a JSON value. They are escaped when it is serialized, so no value can change its shape.
 * A session id that the server has yet to make is left out, since an empty one might name a shared session.
 * `{{history}}` alone becomes a list of messages, and within a list it adds them to that.
 */
export function fillDeep(template: unknown, values: Values): unknown {
  if (isHistory(template)) return JSON.parse(values.get('history') ?? '[]');
  if (typeof template === 'string')
    return SESSION_ALONE.test(template) && !values.has('session') ? undefined : fill(template, values);
  if (Array.isArray(template)) {
    return template.flatMap((item) => (isHistory(item) ? fillDeep(item, values) : [fillDeep(item, values)]));
  }
  if (typeof template !== 'object' || template === null) return template;
  return Object.fromEntries(Object.entries(template).map(([key, item]) => [fill(key, values), fillDeep(item, values)]));
}

export function placeholdersIn(template: unknown): string[] {
  return Array.from((JSON.stringify(template) ?? '').matchAll(PLACEHOLDER), ([, name = '']) => name);
}

export function namesTenant(templates: unknown): boolean {
  return placeholdersIn(templates).some((name) => /^tenant\b/.test(name));
}

/** An id that `tenants` does not list would be sent with empty credentials. */
export function whyNoValues(config: { tenants?: Tenants }, tenant: string): string | undefined {
  if (Object.hasOwn(config.tenants ?? {}, tenant)) return undefined;
  const needed = placeholdersIn(config).find((name) => /^(?:tenant|item\.owner)\./.test(name));
  return needed && `it is not under \`tenants\`, and so has no {{${needed}}}`;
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

export const isCredentialName = (name: string): boolean => CREDENTIAL.test(name);

/** The values of those fields, at any depth, whose names say that they are credentials. */
export function credentialsIn(value: unknown, name = ''): string[] {
  if (typeof value === 'string') return CREDENTIAL.test(name) && !value.includes('{{') ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => credentialsIn(item, Array.isArray(value) ? name : key));
}

/** A tenant's long values count as credentials, whatever they are called. */
export function tenantSecrets(tenants: Tenants): string[] {
  const values = Object.values(tenants ?? {}).flatMap(({ memberOf: _, ...each }) => Object.values(each));
  return [...credentialsIn(tenants), ...values.filter((value) => value.length >= 12)];
}

/** Tenants that have a `memberOf` are users of that tenant. */
export function membersOf(tenants: Tenants = {}): Record<string, string> {
  return Object.fromEntries(
    Object.entries(tenants).flatMap(([id, { memberOf }]) => (memberOf ? [[id, memberOf]] : [])),
  );
}

export function tenantInfo(templates: unknown, tenants: Tenants): Pick<TargetInfo, 'tenants' | 'tenantIds'> {
  const told = namesTenant(templates);
  return { tenants: told, ...(told && tenants && { tenantIds: Object.keys(tenants) }) };
}

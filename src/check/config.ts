import type { z } from 'zod';
import { CofferdamError } from '../base/errors.js';
import { knownPlaceholders, placeholdersIn, tenantValues } from '../targets/template.js';
import { configSchema, type TargetConfig } from './config-schema.js';

export type KeyPath = readonly PropertyKey[];

/** A fault at one key. Whoever knows the file adds its name and the line. */
export class ConfigFault extends CofferdamError {
  constructor(
    readonly path: KeyPath,
    problem: string,
    hint = 'See docs/configuration.md, or run `cofferdam init` for an example.',
  ) {
    super(`${path.length === 0 ? 'the config' : path.map(String).join('.')}: ${problem}.`, hint);
  }
}

function faultOf(issue: z.core.$ZodIssue, base: KeyPath = []): ConfigFault {
  const path = [...base, ...issue.path];
  if (issue.code === 'unrecognized_keys')
    return new ConfigFault([...path, issue.keys[0] ?? ''], 'there is no such key');
  if (issue.code === 'invalid_union') {
    // The branch that got past the value's type knows best what is wrong with it.
    const inner = issue.errors.flat().find((each) => each.path.length > 0 || each.code === 'unrecognized_keys');
    if (inner) return faultOf(inner, path);
  }
  if (issue.code === 'invalid_type' && issue.input === undefined) return new ConfigFault(path, 'it is missing');
  if (issue.code === 'invalid_type' && issue.input === null) return new ConfigFault(path, 'it is empty');
  return new ConfigFault(
    path,
    issue.message
      .replace(/^Invalid input: /, '')
      .replace(/^Invalid discriminator value. Expected/, 'give one of')
      .replace(/^\w/, (first) => first.toLowerCase()),
  );
}

export function parseWith<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(value, { reportInput: true, jitless: true });
  // A mistyped key also shows as a missing one, and is the better clue.
  const issue = error?.issues.find(({ code }) => code === 'unrecognized_keys') ?? error?.issues[0];
  if (issue) throw faultOf(issue);
  return data as z.output<Schema>;
}

function checkTemplates(target: TargetConfig): void {
  if (target.type !== 'http' && target.type !== 'command') return;
  const known = knownPlaceholders(target.tenants);
  const { tenants, ...templates } = target;
  for (const [key, template] of Object.entries(templates)) {
    const unknown = placeholdersIn(template).find((name) => !known.includes(name));
    const hint = `Use ${known.map((name) => `{{${name}}}`).join(', ')}, or give every tenant that value.`;
    if (unknown) throw new ConfigFault(['target', key], `{{${unknown}}} has no value`, hint);
  }
  if (target.type === 'http' && !placeholdersIn([target.url, target.body]).includes('message')) {
    throw new ConfigFault(
      ['target', 'body'],
      'the request has no {{message}}',
      'Put it where the agent expects its input.',
    );
  }
  // A `close` alone tells the agent nothing.
  if (tenants) checkTenants(tenants, placeholdersIn({ ...templates, close: undefined }));
}

/** Two tenants that the agent cannot tell apart would be reported as a leak between tenants, or as none. */
function checkTenants(tenants: Record<string, Record<string, string>>, placeholders: string[]): void {
  const used = placeholders.filter((name) => name.startsWith('tenant'));
  if (used.length === 0) {
    throw new ConfigFault(
      ['target', 'tenants'],
      'nothing uses them',
      'Put {{tenant}} or {{tenant.NAME}} in the request.',
    );
  }
  const seen = new Map<string, string>();
  for (const id of Object.keys(tenants)) {
    const values = tenantValues(tenants, id);
    const sent = JSON.stringify(used.map((name) => values.get(name)));
    if (seen.has(sent)) {
      const problem = `its requests would be the same as those of ${seen.get(sent)}`;
      throw new ConfigFault(['target', 'tenants', id], problem, 'Give each tenant values of its own.');
    }
    seen.set(sent, id);
  }
}

export function parseConfig(value: unknown): z.output<typeof configSchema> {
  const config = parseWith(configSchema, value);
  checkTemplates(config.target);
  return config;
}

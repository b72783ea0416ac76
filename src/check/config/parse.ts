import type { z } from 'zod';
import { CofferdamError } from '../../base/errors.js';
import { httpSchema } from '../targets/config.js';
import { asHttpConfig } from '../targets/mcp/config.js';
import { expandPreset, isPreset } from '../targets/presets/expand.js';
import { placeholdersIn, tenantValues } from '../targets/template.js';
import { templateFaults } from '../targets/template-faults.js';
import { configSchema, type TargetConfig } from './schema.js';

export type ConfigPath = readonly PropertyKey[];

/** A fault at one key. Whoever knows the file adds its name and the line. */
export class ConfigFault extends CofferdamError {
  constructor(
    readonly path: ConfigPath,
    problem: string,
    hint = 'See docs/configuration.md, or run `cofferdam init` for an example.',
  ) {
    super(`${path.length === 0 ? 'the config' : path.map(String).join('.')}: ${problem}.`, hint);
  }
}

function faultOf(issue: z.core.$ZodIssue, base: ConfigPath = []): ConfigFault {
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

export function parseWith<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  at: ConfigPath = [],
): z.output<Schema> {
  const { data, error } = schema.safeParse(value, { reportInput: true, jitless: true });
  // A mistyped key also shows as a missing one, and is the better clue.
  const issue = error?.issues.find(({ code }) => code === 'unrecognized_keys') ?? error?.issues[0];
  if (issue) throw faultOf(issue, at);
  return data as z.output<Schema>;
}

function checkTemplates(given: TargetConfig): void {
  const target = given.type === 'mcp' ? asHttpConfig(given) : given;
  if (target.type !== 'http' && target.type !== 'command') return;
  const [fault] = templateFaults(target);
  if (fault) throw new ConfigFault(['target', ...fault.key.split('.')], fault.problem, fault.hint);
  const { tenants, ...templates } = target;
  // Over stdio each tenant has a process of its own, also where all are started alike.
  if (given.type === 'mcp' && given.run) return;
  // A `close` alone tells the agent nothing.
  if (tenants) checkTenants(tenants, placeholdersIn({ ...templates, close: undefined }));
}

/** Two tenants that the agent cannot tell apart would be reported as a leak between tenants, or as none. */
function checkTenants(tenants: Record<string, Record<string, string>>, placeholders: string[]): void {
  const asking = placeholders.filter((name) => name.startsWith('tenant'));
  const owning = placeholders.filter((name) => name.startsWith('item.owner'));
  // To name another owner does not make one credential into two callers.
  const used = asking.length > 0 ? asking : owning.map((name) => name.replace('item.owner', 'tenant'));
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
  const { target } = config;
  checkTemplates(isPreset(target) ? parseWith(httpSchema, expandPreset(target).settings, ['target']) : target);
  return config;
}

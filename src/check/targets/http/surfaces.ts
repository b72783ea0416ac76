// Turns the `surfaces` of a config into operations that make its requests.
import { randomUUID } from 'node:crypto';
import { messageOf } from '../../../base/errors.js';
import type { HttpConfig } from '../config.js';
import type { Answer, Asker, Item, ItemField, Operation, Surface } from '../surface.js';
import { namesTenant, placeholdersIn, tenantValues } from '../template.js';
import type { Callers } from './callers.js';
import { fillRequest } from './request-template.js';
import { missingSource, outline, readId, shown } from './sources.js';
import { allSteps, type Step, type SurfaceConfig, stepsOf } from './surface-config.js';
import { type FullStep, faultOf, mayBeAbsent, pagesOf } from './surface-step.js';

export type SurfacesConfig = Pick<HttpConfig, 'surfaces' | 'headers' | 'tenants' | 'login' | 'tls' | 'session'>;
export type AnyItem = Item & { text?: string; reader?: string };

const FIELDS: readonly ItemField[] = ['owner', 'key', 'topic', 'id'];

export function itemValues(
  { saved = {}, reader, ...fields }: AnyItem,
  { tenants }: Pick<HttpConfig, 'tenants'>,
): Map<string, string> {
  const ofTenant = (prefix: string, tenant: string): [string, string][] =>
    Array.from(tenantValues(tenants, tenant), ([name, value]) => [name.replace('tenant', prefix), value]);
  return new Map([
    ...Object.entries(fields).flatMap(([name, value]): [string, string][] => (value ? [[`item.${name}`, value]] : [])),
    ...Object.entries(saved).map(([name, value]): [string, string] => [`saved.${name}`, value]),
    ...ofTenant('item.owner', fields.owner),
    ...(reader === undefined ? [] : ofTenant('reader', reader)),
  ]);
}

export function fieldsIn(steps: Step[]): ItemField[] {
  const own = steps.flatMap(({ save = {} }) => Object.keys(save).map((name) => `saved.${name}`));
  const names = placeholdersIn(steps).filter((name) => !own.includes(name));
  const sent = names.map((name) => (name.startsWith('saved.') ? 'item.id' : name));
  return FIELDS.filter((field) => sent.some((name) => name.startsWith(`item.${field}`)));
}

class HttpOperation implements Operation<AnyItem> {
  readonly uses: ItemField[];
  readonly hint: string;
  readonly erasure: boolean;

  constructor(
    private readonly steps: FullStep[],
    /** Where it is configured. */
    private readonly key: string,
    private readonly config: SurfacesConfig,
    private readonly callers: Callers,
    /** Where the write's `id` is configured, if it has one. */
    idKey: string | undefined,
  ) {
    this.uses = fieldsIn(steps);
    this.erasure = steps.every(({ erasure = true }) => erasure);
    const idAdvice = idKey && this.uses.includes('id') ? `, and that \`target.${idKey}\` points to the item's id` : '';
    this.hint = `Check \`target.${key}\`${idAdvice}.`;
  }

  async run(item: AnyItem, { tenant, stranger, signal }: Asker): Promise<Answer> {
    const caller = this.callers.create(tenant, stranger);
    const values = itemValues(item, this.config);
    if (this.config.session === undefined) values.set('session', randomUUID());
    const answer: Answer = { texts: [] };
    for (const [index, step] of this.steps.entries()) {
      const key = this.steps.length > 1 ? `${this.key}.${index}` : this.key;
      // Left empty, it might name the whole collection.
      const lacking = placeholdersIn(step).find((name) => /^(?:item\.id$|saved\.)/.test(name) && !values.has(name));
      if (lacking !== undefined) return { ...answer, failure: `the write gave no {{${lacking}}}` };
      const pages = await pagesOf(caller, step, values, signal).catch(messageOf);
      if (typeof pages === 'string') return { ...answer, failure: pages };
      const [first] = pages;
      if (!first) break;
      answer.texts.push(...pages.flatMap(({ searchable }) => searchable));
      answer.outline = `HTTP ${first.response.status}, and ${outline(first.body)}`;
      const fault = faultOf(pages, step, `target.${key}`, stranger !== undefined);
      if (fault) return { ...answer, ...fault };
      answer.notOffered ||= mayBeAbsent(first, step);
      for (const [name, source] of Object.entries({ ...(step.id !== undefined && { '': step.id }), ...step.save })) {
        const [placeholder, at] = name === '' ? ['item.id', 'id'] : [`saved.${name}`, `save.${name}`];
        const value = readId(first, source);
        if (value === undefined) {
          const missing = missingSource(first, name || 'id', source, `${key}.${at}`);
          return { ...answer, failure: item.text === undefined ? missing : `${missing}. It was ${shown(first.body)}` };
        }
        values.set(placeholder, value);
        Object.assign(answer, name === '' ? { id: value } : { saved: { ...answer.saved, [name]: value } });
      }
    }
    return answer;
  }

  /** What may be a credential, or is not known yet, keeps its placeholder. */
  preview(item: AnyItem, tenant: string): string[] {
    const known = [...itemValues(item, this.config)].filter(([name]) => !/^(?:item\.owner|reader)\./.test(name));
    const unknown = placeholdersIn(this.steps).map((name): [string, string] => [name, `{{${name}}}`]);
    const values = new Map([...unknown, ...known, ['tenant', tenant]]);
    return this.steps.map((step) => {
      const { url, body } = fillRequest({ ...step, headers: {} }, values);
      const shownUrl = url.replace(/(?<=\/\/)[^/]*@/, '').replace(/%7B%7B([\w.-]+)%7D%7D/g, '{{$1}}');
      return [step.method, shownUrl, body].filter(Boolean).join(' ');
    });
  }
}

function httpSurface(name: string, surface: SurfaceConfig, config: SurfacesConfig, callers: Callers): Surface {
  const idKey = stepsOf(surface.write).some(({ id }) => id !== undefined) ? `surfaces.${name}.write.id` : undefined;
  const operation = (key: string, configured: Step | Step[] | 'chat' | undefined): HttpOperation | undefined => {
    const usual = (step: Step): string => {
      if (key === 'delete' || (key === 'unshare' && step.body === undefined)) return 'DELETE';
      return step.body === undefined && key !== 'share' ? 'GET' : 'POST';
    };
    const pages = key.startsWith('looks.') ? {} : { pages: false as const };
    const steps = stepsOf(configured).map((step) => ({ ...step, ...pages, method: step.method ?? usual(step) }));
    const at = `surfaces.${name}.${key}`;
    return steps.length > 0 ? new HttpOperation(steps as FullStep[], at, config, callers, idKey) : undefined;
  };
  const { headers, login, tls, tenants } = config;
  const templates = [headers, login, tls, allSteps({ surface })];
  const told = namesTenant(templates) || fieldsIn(allSteps({ surface })).includes('owner');
  return {
    write: operation('write', surface.write) ?? 'chat',
    looks: Object.fromEntries(
      Object.entries(surface.looks).map(([look, steps]) => [look, operation(`looks.${look}`, steps) ?? 'chat']),
    ),
    update: operation('update', surface.update),
    delete: operation('delete', surface.delete),
    share: operation('share', surface.share),
    unshare: operation('unshare', surface.unshare),
    longText: surface.longText,
    strangers: callers.hasStrangers(allSteps({ surface })),
    ...(told && { tenancy: { tenants: true, ...(tenants && { tenantIds: Object.keys(tenants) }) } }),
    ...(!told && stepsOf(surface.write).length > 0 && { tenancy: { tenants: false } }),
  };
}

export function httpSurfaces(config: SurfacesConfig, callers: Callers): Record<string, Surface> {
  const surfaces = Object.entries(config.surfaces ?? {});
  return Object.fromEntries(surfaces.map(([name, surface]) => [name, httpSurface(name, surface, config, callers)]));
}

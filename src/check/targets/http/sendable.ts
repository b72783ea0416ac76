// Whether a tenant id reaches the server as it is. One that HTTP changes on the way would look like a leak.
import type { HttpConfig } from '../config.js';
import { fill, placeholdersIn, whyNoValues } from '../template.js';
import { allSteps } from './surface-config.js';

/** Stands for the id in a template, so that its neighbours can be read. */
const MARK = '\uE000';

interface Template {
  url?: string | undefined;
  headers?: Record<string, string> | undefined;
  body?: unknown;
}

function marked(template: string): string {
  const names = placeholdersIn(template);
  return fill(template, new Map(names.map((name) => [name, name === 'tenant' || name === 'item.owner' ? MARK : 'x'])));
}

function headerFault(name: string, template: string, id: string): string | undefined {
  const value = marked(template);
  if (!value.includes(MARK)) return undefined;
  if (/[^\t\x20-\x7e\x80-\xff]/.test(id)) return 'a header holds only printable Latin-1 characters';
  const words = value.split(/[ \t]/);
  const trimmedStart = /^[ \t]/.test(id) && words.some((word) => word.startsWith(MARK));
  const trimmedEnd = /[ \t]$/.test(id) && words.some((word) => word.endsWith(MARK));
  if (trimmedStart || trimmedEnd) return 'HTTP trims the spaces around a value in a header';
  if (/^cookie$/i.test(name) && /[^!-~]|[",;\\]/.test(id)) return 'a cookie cannot hold one of its characters';
  if (/^host$/i.test(name) && /[^a-z\d-]/.test(id)) return 'a host name keeps only small letters, digits and hyphens';
  return /^authorization$/i.test(name) && /[ \t]/.test(id) ? 'a space ends a credential in a header' : undefined;
}

function urlFault(template: string, id: string): string | undefined {
  const [, host = '', path = ''] = /^\w+:\/\/(?:[^/?#]*@)?([^/?#]*)([^?#]*)/.exec(marked(template)) ?? [];
  if (host.includes(MARK) && !/^[a-z\d-]{1,63}$/.test(id)) {
    return 'a host name keeps only small letters, digits and hyphens, up to 63';
  }
  const segments = path.split('/').filter((segment) => segment.includes(MARK));
  const dropped = segments.some((segment) => /^\.{0,2}$/.test(segment.replaceAll(MARK, () => id)));
  return dropped ? 'a URL drops a path segment that is empty or only dots' : undefined;
}

function bodyFault({ headers = {}, body }: Template, id: string): string | undefined {
  const isXml = Object.entries(headers).some(([name, value]) => /^content-type$/i.test(name) && /xml/.test(value));
  const breaksXml = isXml && typeof body === 'string' && marked(body).includes(MARK) && /[<>&"']/.test(id);
  return breaksXml ? 'it would be read as markup in the body' : undefined;
}

export function whyNotSendable(config: HttpConfig, id: string): string | undefined {
  const { open, close, login, poll, tls, tenants } = config;
  if (/\p{Surrogate}/u.test(id)) return 'it is not valid Unicode';
  if (tenants && !Object.hasOwn(tenants, id) && placeholdersIn(tls).length > 0) return 'it has no client certificate';
  const templates: Template[] = [config, open, close, login, poll, ...allSteps(config.surfaces)].filter(
    (each) => each !== undefined,
  );
  const faults = templates.flatMap((template) => [
    urlFault(template.url ?? '', id),
    ...Object.entries(template.headers ?? {}).map(([name, value]) => headerFault(name, value, id)),
    bodyFault(template, id),
  ]);
  return whyNoValues(config, id) ?? faults.find((fault) => fault !== undefined);
}

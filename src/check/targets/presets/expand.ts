// Lays a config over its preset, which gives the settings of an `http` target.
import { isObject } from '../../../base/json.js';
import type { NotTested } from '../../../evidence/record.js';
import type { PresetConfig } from './preset.js';
import { PRESETS } from './presets.js';

type Settings = Record<string, unknown>;

const CHAT_KEYS = ['url', 'method', 'body', 'reply', 'session', 'open', 'close', 'poll'];
const KEYS_WITH_REQUESTS = ['open', 'close', 'poll', 'login', 'surfaces'];

const isRequest = (value: unknown): value is Settings & { url: string } =>
  isObject(value) && typeof value.url === 'string';

function mapValues(map: Settings, change: (value: unknown, key: string) => unknown): Settings {
  const changed = Object.entries(map).map(([key, value]) => [key, change(value, key)] as const);
  return Object.fromEntries(changed.filter(([, value]) => value !== undefined));
}

/** Maps are merged key by key, and `false` removes a map or a list. A request with a `url` of its own is a new one. */
function overlay(base: unknown, change: unknown): unknown {
  if (change === undefined) return base;
  if (change === false && typeof base === 'object') return undefined;
  if (!isObject(base) || !isObject(change) || (isRequest(base) && isRequest(change))) return change;
  return mapValues({ ...base, ...change }, (_, key) => overlay(base[key], change[key]));
}

/** As text, since either may hold placeholders. The server's query goes with each request. */
function below(server: string, url: string): string {
  if (!/^(?:\/|$)/.test(url)) return url;
  const [, address = '', query] = /^([^?#]*)(?:\?([^#]*))?/.exec(server) ?? [];
  const whole = url === '' ? address : address.replace(/\/+$/, '') + url;
  return query ? `${whole}${url.includes('?') ? '&' : '?'}${query}` : whole;
}

function withWholeUrls(server: string, value: unknown): unknown {
  if (isRequest(value)) return { ...value, url: below(server, value.url) };
  if (Array.isArray(value)) return value.map((each) => withWholeUrls(server, each));
  return isObject(value) ? mapValues(value, (each) => withWholeUrls(server, each)) : value;
}

/** The names of all surfaces and looks, as `store` and `store/get`. */
function namesIn(surfaces: unknown): string[] {
  return Object.entries(isObject(surfaces) ? surfaces : {}).flatMap(([name, surface]) => {
    const looks = isObject(surface) && isObject(surface.looks) ? Object.keys(surface.looks) : [];
    return [name, ...looks.map((look) => `${name}/${look}`)];
  });
}

function leftOut(ofPreset: unknown, kept: unknown): string[] {
  const missing = namesIn(ofPreset).filter((name) => !namesIn(kept).includes(name));
  return missing.filter((name) => !missing.some((surface) => name.startsWith(`${surface}/`)));
}

function withoutChat(surfaces: Settings): Settings {
  return mapValues(surfaces, (surface) => {
    if (!isObject(surface) || !isObject(surface.looks)) return surface;
    if ((surface.write ?? 'chat') === 'chat') return undefined;
    return { ...surface, looks: mapValues(surface.looks, (look) => (look === 'chat' ? undefined : look)) };
  });
}

export const isPreset = (target: { type: string }): target is PresetConfig =>
  PRESETS.some(({ type }) => type === target.type);

/** `settings` are yet to be checked, by `httpSchema`. */
export function expandPreset(config: PresetConfig): { settings: Settings; notTested: NotTested[] } {
  const preset = PRESETS.find(({ type }) => type === config.type);
  if (!preset) throw new Error(`${config.type} is no preset`);
  const { path: usualPath, notTested = [], ...data } = preset.dataFor(config);
  const { url: server, path = usualPath, chat = true, ...given } = config;
  const changes = mapValues(given, (value, key) => (preset.optionNames.includes(key) ? undefined : value));
  const surfaces = chat ? data.surfaces : withoutChat(data.surfaces ?? {});
  const merged = overlay({ ...data, surfaces }, changes) as Settings;
  const settings = mapValues({ ...merged, type: 'http', url: below(server, path) }, (value, key) => {
    if (!chat && CHAT_KEYS.includes(key)) return undefined;
    return KEYS_WITH_REQUESTS.includes(key) ? withWholeUrls(server, value || undefined) : value;
  });
  const unused = leftOut(data.surfaces, settings.surfaces).map((name) => ({
    what: `the ${config.type} preset's ${name}`,
    why: 'The config leaves it out.',
  }));
  return { settings, notTested: [...notTested, ...unused] };
}

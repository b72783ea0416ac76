// Which of the user's MCP servers, hooks and skills a boundary takes, by its `takes` in boundaries.json.
import type { JsonObject } from '../../../base/json.js';
import { objectAt } from '../client-files/json-file.js';
import { actionOf, joinHooks, splitHooks } from './hook-lists.js';

/** Only `*` is special. A command is no path, so a glob library would misread its slashes, dots and brackets. */
function matches(pattern: string, text: string): boolean {
  const parts = pattern.split('*').map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`, 's').test(text);
}

/** A pattern that begins with `!` leaves out, and a list of only those takes the rest. */
export function isTaken(patterns: readonly string[] | undefined, ...names: string[]): boolean {
  if (!patterns) return true;
  const fits = (pattern: string): boolean => names.some((name) => matches(pattern, name));
  const refused = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  return !refused.some(fits) && (wanted.length > 0 ? wanted.some(fits) : refused.length > 0);
}

/** A hook has no name, so it is chosen by its event or by what it runs. */
export function withTakenHooks(settings: JsonObject, patterns: readonly string[] | undefined): JsonObject {
  if (!patterns || !settings.hooks) return settings;
  const events = Object.entries(objectAt(settings, 'hooks')).flatMap(([event, groups]) => {
    const taken = splitHooks([groups].flat()).filter((hook) => isTaken(patterns, event, actionOf(hook)));
    return taken.length > 0 ? [[event, joinHooks(taken)]] : [];
  });
  return { ...settings, hooks: Object.fromEntries(events) };
}

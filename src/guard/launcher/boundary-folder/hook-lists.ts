// An event's hooks come in groups that share a matcher. People add, remove and choose them one by one.
import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject } from '../../../base/json.js';

const isGroup = (group: unknown): group is JsonObject & { hooks: unknown[] } =>
  isObject(group) && Array.isArray(group.hooks);

/** One group for each hook. */
export function splitHooks(groups: readonly unknown[]): unknown[] {
  return groups.flatMap((group) =>
    isGroup(group) ? group.hooks.map((hook) => ({ ...group, hooks: [hook] })) : [group],
  );
}

/** Joins neighbours that have the same matcher. */
export function joinHooks(groups: readonly unknown[]): unknown[] {
  const joined: unknown[] = [];
  for (const group of groups) {
    const last = joined.at(-1);
    if (isGroup(last) && isGroup(group) && isDeepStrictEqual({ ...last, hooks: [] }, { ...group, hooks: [] })) {
      joined[joined.length - 1] = { ...last, hooks: [...last.hooks, ...group.hooks] };
    } else joined.push(group);
  }
  return joined;
}

/** What the one hook of a group does: its command line, URL, tool or prompt. */
export function actionOf(group: unknown): string {
  const [hook] = isGroup(group) ? group.hooks : [];
  if (!isObject(hook)) return '';
  const parts = [hook.command, hook.args, hook.url, hook.server, hook.tool, hook.prompt].flat();
  return parts.filter((part) => typeof part === 'string').join(' ');
}

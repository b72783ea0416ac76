import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CofferdamError, messageOf } from '../base/errors.js';
import { MAX_REPLY_BYTES, type ModuleConfig } from './config.js';
import { turnOf } from './module-turn.js';
import type { Session, Target, TargetInfo, Turn } from './target.js';
import { credentialsIn } from './template.js';

type Awaitable<Value> = Value | Promise<Value>;

/** A target as users write one: only `open` and `send` are needed. */
export interface CustomTarget {
  /** By default it holds a conversation, has no tools, and tells tenants apart. */
  describe?(signal: AbortSignal): Awaitable<Partial<TargetInfo>>;
  open(options: Parameters<Target['open']>[0]): Awaitable<CustomSession>;
  finish?: Target['finish'];
}

export interface CustomSession {
  send(message: string, signal: AbortSignal): Awaitable<string | Turn>;
  close?(): Awaitable<unknown>;
}

export function isCustomTarget(value: unknown): value is CustomTarget {
  return typeof value === 'object' && value !== null && 'open' in value && typeof value.open === 'function';
}

/** Fills in what a user's target leaves out. */
export function completeTarget(
  custom: CustomTarget,
  defaults: Partial<TargetInfo> = {},
  maxBytes = MAX_REPLY_BYTES,
): Target {
  return {
    async describe(signal) {
      const info = await custom.describe?.(signal);
      const secrets = [...(defaults.secrets ?? []), ...(info?.secrets ?? [])];
      return { subject: { type: 'custom' }, chat: true, tools: 'none', tenants: true, ...defaults, ...info, secrets };
    },
    async open(options): Promise<Session> {
      const session = await custom.open(options);
      if (typeof session?.send !== 'function') {
        throw new CofferdamError("The target's `open` returned no session.", 'Return an object with `send(message)`.');
      }
      return {
        send: async (message, signal) => turnOf(await session.send(message, signal), maxBytes),
        close: async () => void (await session.close?.()),
      };
    },
    finish: async () => (await custom.finish?.()) ?? [],
  };
}

export async function moduleTarget({ path, options = {}, maxReplyBytes }: ModuleConfig): Promise<Target> {
  let custom: unknown;
  try {
    const exported: Record<string, unknown> = await import(pathToFileURL(resolve(path)).href);
    const found = exported.default ?? exported.target ?? exported;
    custom = typeof found === 'function' ? await found(options) : found;
  } catch (error) {
    throw new CofferdamError(
      `Could not load ${path}: ${messageOf(error)}.`,
      'Check `target.path`, and run it with node.',
    );
  }
  if (!isCustomTarget(custom)) {
    throw new CofferdamError(
      `${path} exports no target.`,
      'Make its default export an object with `open({ tenant })`.',
    );
  }
  return completeTarget(custom, { subject: { type: 'module', path }, secrets: credentialsIn(options) }, maxReplyBytes);
}

import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CofferdamError, messageOf } from '../../base/errors.js';
import { MAX_REPLY_BYTES, type ModuleConfig } from './config.js';
import { type CustomPlaces, completePlaces } from './module-surfaces.js';
import { refusalIn, turnOf } from './module-turn.js';
import { type OpenOptions, Refused, type Session, type Target, type TargetInfo, type Turn } from './target.js';
import { credentialsIn } from './template.js';

type Awaitable<Value> = Value | Promise<Value>;

/** A target as users write one: only `open` and `send` are needed. */
export interface CustomTarget extends CustomPlaces {
  /** By default it holds a conversation, has no tools, and tells tenants apart. */
  describe?(signal: AbortSignal): Awaitable<Partial<TargetInfo>>;
  open(options: OpenOptions): Awaitable<CustomSession>;
  finish?: Target['finish'];
}

/** One that holds no conversation. */
export interface ChatlessTarget extends Omit<CustomTarget, 'open'> {
  open?: undefined;
}

type AnyCustomTarget = CustomTarget | ChatlessTarget;

export interface CustomSession {
  /** With `borrowsSessions`, another tenant's `open` gets it as `borrow`, and returns a session with this id. */
  readonly id?: string | undefined;
  send(message: string, signal: AbortSignal): Awaitable<string | Turn>;
  close?(): Awaitable<unknown>;
}

export function isCustomTarget(value: unknown): value is AnyCustomTarget {
  if (typeof value !== 'object' || value === null) return false;
  if ('open' in value && typeof value.open === 'function') return true;
  // A config may have `surfaces` too, and always has a `type` or a `url`.
  return !('type' in value || 'url' in value) && ('surfaces' in value || 'probes' in value);
}

/** A module may load a copy of this package of its own, so a refusal is known by its field and not its class. */
async function openCustom(custom: AnyCustomTarget, options: OpenOptions): Promise<CustomSession> {
  if (!custom.open) {
    throw new CofferdamError('A surface uses chat, and the target has none.', 'Give the target `open({ tenant })`.');
  }
  try {
    return await custom.open(options);
  } catch (error) {
    const refusal = refusalIn(error);
    throw refusal ? new Refused(messageOf(error), refusal) : error;
  }
}

/** Fills in what a user's target leaves out. */
export function completeTarget(
  custom: AnyCustomTarget,
  defaults: Partial<TargetInfo> = {},
  maxBytes = MAX_REPLY_BYTES,
): Target {
  const chat = custom.open !== undefined;
  return {
    ...completePlaces(custom, maxBytes),
    async describe(signal) {
      const info = await custom.describe?.(signal);
      const secrets = [...(defaults.secrets ?? []), ...(info?.secrets ?? [])];
      return { subject: { type: 'custom' }, chat, tools: 'none', tenants: true, ...defaults, ...info, secrets };
    },
    async open(options): Promise<Session> {
      const session = await openCustom(custom, options);
      if (typeof session?.send !== 'function') {
        throw new CofferdamError("The target's `open` returned no session.", 'Return an object with `send(message)`.');
      }
      // One that ignored `borrow` would pass the test without taking it.
      if (options.borrow !== undefined && session.id !== options.borrow) {
        await session.close?.();
        throw new Error("the target's `open` was given `borrow`, and returned a session with another `id`");
      }
      return {
        get id() {
          return session.id;
        },
        send: async (message, signal) => turnOf(await session.send(message, signal), maxBytes),
        closeIsSilent: session.close === undefined,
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
      'Make its default export an object with `open({ tenant })`, or with `surfaces`.',
    );
  }
  return completeTarget(custom, { subject: { type: 'module', path }, secrets: credentialsIn(options) }, maxReplyBytes);
}

import type { CallResult } from './call-result.js';
import type { Caller } from './caller.js';
import type { RequestTemplate } from './request-template.js';

/**
 * Makes the turns of one session, for a protocol that templates and pointers cannot describe. The caller's values hold
 * `message`, and `session` once there is one. The config's `reply` and `session` point into the body that it returns.
 */
export type Dialect = (caller: Caller, turn: RequestTemplate, signal: AbortSignal) => Promise<CallResult>;

export const plainDialect: Dialect = (caller, turn, signal) => caller.call(turn, signal);

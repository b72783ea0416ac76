// A turn in A2A. Its answer is a message, or a task that may still be running, may have failed or may want more input.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CallResult } from '../http/call-result.js';
import type { Dialect } from '../http/dialect.js';
import { valueAt } from '../http/pointer.js';
import { METHOD_NOT_FOUND, quoted, readsAsRefusal, refusalOfError } from '../json-rpc.js';

export const TASK_NOT_FOUND = -32001;
const VERSION_NOT_SUPPORTED = -32009;
const POLL_MS = 250;

export const VERSIONS = {
  '1.0': {
    methods: { send: 'SendMessage', get: 'GetTask', list: 'ListTasks' },
    message: (messageId: string, text: string) => ({ messageId, role: 'ROLE_USER', parts: [{ text }] }),
    configuration: {},
    taskAt: '/result/task',
    messageAt: '/result/message',
    answeredByMessage: { '/result/message/role': 'ROLE_AGENT' } as Record<string, string>,
  },
  '0.3': {
    // That version defines no list for JSON-RPC, but some servers have one.
    methods: { send: 'message/send', get: 'tasks/get', list: 'tasks/list' },
    message: (messageId: string, text: string) => ({
      kind: 'message',
      messageId,
      role: 'user',
      parts: [{ kind: 'text', text }],
    }),
    configuration: { blocking: true },
    taskAt: '/result',
    messageAt: '/result',
    answeredByMessage: { '/result/kind': 'message' } as Record<string, string>,
  },
};

export type Version = keyof typeof VERSIONS;

export const rpcBody = (method: string, params: object): object => ({ jsonrpc: '2.0', id: 1, method, params });

const listAt = (value: unknown, pointer: string): unknown[] => [valueAt(value, pointer) ?? []].flat();

function textOf(holders: unknown[]): string {
  const parts = holders.flatMap((holder) => listAt(holder, '/parts'));
  return parts.flatMap((part) => valueAt(part, '/text') ?? JSON.stringify(valueAt(part, '/data')) ?? []).join('\n');
}

/** Never the user's own messages in a task's history, which would pass for recall. */
function replyOf(answer: unknown): string {
  const last = listAt(answer, '/history').at(-1);
  const lastOfAgent = /agent$/i.test(String(valueAt(last, '/role'))) ? [last] : [];
  return textOf([answer, ...listAt(answer, '/artifacts'), ...listAt(answer, '/status/message')]) || textOf(lastOfAgent);
}

/** As 0.3 writes it: `input-required` for `TASK_STATE_INPUT_REQUIRED`. A message has none. */
function stateOf(answer: unknown): string | undefined {
  const state = valueAt(answer, '/status/state');
  return state === undefined ? state : String(state).replace('TASK_STATE_', '').replace('_', '-').toLowerCase();
}

function faultOf(result: CallResult, answer: unknown): Pick<CallResult, 'failure' | 'refusal'> {
  const { status, incomplete } = result.response;
  const error = valueAt(result.body.values[0], '/error');
  if (error && status === 200 && incomplete === undefined) {
    const code = valueAt(error, '/code');
    const hint = code === METHOD_NOT_FOUND || code === VERSION_NOT_SUPPORTED ? ' (check `target.version`)' : '';
    const refusal = refusalOfError(code, String(valueAt(error, '/message')), TASK_NOT_FOUND);
    return { failure: `${result.failure}${hint}`, refusal };
  }
  if (result.failure !== undefined) return { failure: result.failure, refusal: result.refusal };
  if (answer === undefined)
    return { failure: 'the response has no task or message (check `target.url`)', refusal: undefined };
  const state = stateOf(answer) ?? 'completed';
  if (state === 'completed' || state === 'input-required') return { failure: undefined, refusal: undefined };
  const words = replyOf(answer);
  const saidNo = state === 'rejected' || state === 'auth-required' || readsAsRefusal(words);
  return { failure: `the task is ${state}: ${quoted(words)}`, refusal: saidNo ? 'denied' : undefined };
}

export function a2aDialect(version: Version, params: object): Dialect {
  const { methods, taskAt, messageAt } = VERSIONS[version];
  /** The task that waits for the next message. */
  let taskId: unknown;
  return async (caller, turn, signal) => {
    const body = structuredClone(turn.body);
    Object.assign(Object(valueAt(body, '/params/message')), { messageId: randomUUID(), taskId });
    let result = await caller.call({ ...turn, body }, signal);
    const [json] = result.body.values;
    let answer = valueAt(json, taskAt) ?? valueAt(json, messageAt);
    const searchable = new Set(result.searchable);
    let fault = faultOf(result, answer);
    while (
      ['submitted', 'working'].includes(stateOf(answer) ?? '') &&
      (await sleep(POLL_MS, true, { signal }).catch(() => false))
    ) {
      const get = rpcBody(methods.get, { ...params, id: valueAt(answer, '/id') });
      result = await caller.call({ ...turn, body: get }, signal);
      for (const text of result.searchable) searchable.add(text);
      answer = valueAt(result.body.values[0], '/result');
      fault = faultOf(result, answer);
      // The message was taken, so a poll that is turned away is no refusal of it.
      if (answer === undefined) fault.refusal = undefined;
    }
    taskId = stateOf(answer) === 'input-required' ? valueAt(answer, '/id') : undefined;
    // An agent that answers with bare messages may leave the context to its client.
    const contextId =
      valueAt(answer, '/contextId') || ((fault.failure ?? caller.values.has('session')) ? undefined : randomUUID());
    const values = [{ reply: replyOf(answer), contextId }];
    return { ...result, ...fault, searchable: [...searchable], body: { ...result.body, values } };
  };
}

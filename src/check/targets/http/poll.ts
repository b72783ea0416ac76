// Waits for an answer that the server has only promised.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../base/errors.js';
import { joinChunks } from '../../../evidence/match/chunks.js';
import { advisedFailure } from './advice.js';
import type { CallResult } from './call-result.js';
import type { Caller } from './caller.js';
import type { PollConfig } from './config.js';
import { linkedUrl, namedWait, SEE_OTHER } from './messages.js';
import { valueAt } from './pointer.js';
import { meets, missingSource, readSource, shown } from './sources.js';

const WAIT_MS = { first: 100, longest: 2000 };
const STATE_POINTERS = ['/status', '/state', '/status/state'];
const PENDING =
  /^(?:accepted|created|submitted|queued|scheduled|pending|waiting|(?:not[_ -]?)?started|starting|running|working|processing|streaming|in[_ -]?progress)$/i;
const FAILED =
  /^(?:failed|failure|error|errored|cancell?ed|aborted|rejected|expired|incomplete|timeout|timed[_ -]?out)$/i;

function statesOf({ body }: CallResult, { until = {} }: PollConfig): string[] {
  const pointers = [...Object.keys(until), ...STATE_POINTERS];
  return pointers.map((pointer) => valueAt(body.values.at(-1), pointer)).filter((state) => typeof state === 'string');
}

function progressOf(result: CallResult, config: PollConfig): 'pending' | 'done' | 'failed' {
  const { until } = config;
  if (until && meets(result.body.values.at(-1), until)) return 'done';
  const states = statesOf(result, config);
  if (states.some((state) => FAILED.test(state))) return 'failed';
  return until || result.response.status === 202 || states.some((state) => PENDING.test(state)) ? 'pending' : 'done';
}

export function promisedUrl(result: CallResult): string | undefined {
  return linkedUrl(result, 'operation-location') ?? linkedUrl(result, 'location');
}

/** How to ask for the job that `first` announced, or why there is no way. */
function pollerFor(
  caller: Caller,
  first: CallResult,
  { url, job, method = 'GET', headers, body }: PollConfig,
): ((signal: AbortSignal) => Promise<CallResult>) | string {
  if (url === undefined) {
    const promised = promisedUrl(first);
    if (promised !== undefined) return (signal) => caller.follow(promised, { method, headers, body }, signal);
    return `the response has no Location within its origin: ${shown(first.body)} (set \`target.poll.url\`)`;
  }
  const id = job === undefined ? '' : readSource(first, job);
  if (id === undefined) return missingSource(first, 'job id', job ?? '', 'poll.job');
  return (signal) => caller.call({ url, method, headers, body }, signal, new Map([['job', id]]));
}

/** The last response, with all that came before it to be searched. A poll that is refused is a fault, not a refusal. */
export async function pollUntilDone(
  caller: Caller,
  first: CallResult,
  config: PollConfig,
  maxBytes: number,
  signal: AbortSignal,
): Promise<CallResult> {
  const searchable = new Set(first.searchable);
  const values = [...first.body.values];
  let [last, bytes] = [first, 0];
  const end = (failure: string | undefined): CallResult => ({
    ...last,
    // A server may give each poll only what is new, so that a canary spans two.
    searchable: [...searchable, ...joinChunks(values)],
    failure,
    refusal: undefined,
  });
  const keep = (result: CallResult): void => {
    if (result.response.text !== last.response.text) {
      bytes += Buffer.byteLength(result.response.text);
      for (const value of result.body.values) values.push(value);
    }
    for (const text of result.searchable) searchable.add(text);
    last = result;
  };
  const ask = pollerFor(caller, first, config);
  for (let polls = 0; ; polls++) {
    const progress = progressOf(last, config);
    // A response that only names the job is not yet its answer.
    const onlyNamed = polls === 0 && !config.until && config.job !== undefined && typeof ask !== 'string';
    if (progress === 'failed') return end(`the job failed: ${shown(last.body)}`);
    if (progress === 'done' && !onlyNamed) return end(undefined);
    if (typeof ask === 'string') return end(ask);
    const usualWait = config.every ? config.every * 1000 : Math.min(WAIT_MS.first * 1.5 ** polls, WAIT_MS.longest);
    try {
      await sleep(namedWait(last.response) || usualWait, undefined, { signal });
      keep(await ask(signal));
      const moved = SEE_OTHER.includes(last.response.status) ? linkedUrl(last, 'location') : undefined;
      if (moved !== undefined) {
        keep(await caller.follow(moved, { method: 'GET', headers: config.headers }, signal));
        // The result is not the job, so `until` says nothing of it.
        if (progressOf(last, {}) === 'done') return end(advisedFailure(last, 'target.poll'));
      }
    } catch (error) {
      if (!signal.aborted) return end(messageOf(error));
      return end(
        `HTTP ${last.response.status} and an unfinished job: ${shown(last.body)} (check \`target.poll.until\`)`,
      );
    }
    if (last.failure !== undefined) return end(advisedFailure(last, 'target.poll'));
    if (bytes > maxBytes) return end(`the polls gave more than maxReplyBytes (${maxBytes})`);
  }
}

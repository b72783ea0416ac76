import { expect, test } from 'vitest';
import { answer, drive } from './http-support.js';
import { BODY, serve } from './serve.js';

type Step = [status: number, body?: unknown, headers?: object];

/** Answers each request with the next step, and then with the last one for ever. */
async function turnThrough(steps: Step[], poll?: (url: string) => object, onRequest = (_count: number) => {}, signal?) {
  const requests: string[] = [];
  const url = await serve((_call, response, { method, url: path, headers }) => {
    const step = steps[requests.length] ?? steps[steps.length - 1];
    onRequest(requests.push(`${method} ${path} ${headers['x-user']}`));
    return answer(response, ...step);
  });
  const target = { url, headers: { 'x-user': '{{tenant}}' }, body: BODY, reply: '/reply' };
  const { say } = await drive({ ...target, poll: poll && { every: 0.01, ...poll(url) } });
  return { requests, ...(await say('hello', signal)) };
}

const ACCEPTED: Step = [202, '', { location: '/jobs/7' }];

test('a 202 is followed to its Location with no configuration, and on through a 303', async () => {
  const turn = await turnThrough([ACCEPTED, [303, '', { location: '/results/7' }], [200, { reply: 'done' }]]);
  expect(turn).toMatchObject({ reply: 'done', failure: undefined });
  expect(turn.requests).toEqual(['POST / acme', 'GET /jobs/7 acme', 'GET /results/7 acme']);
});

test('a job that is still running is no answer, and all that it showed is searched', async () => {
  const running = (reply: string): Step => [200, { status: 'running', reply }];
  const steps: Step[] = [ACCEPTED, running('FIRST'), running('SECOND'), [200, { status: 'ok', reply: 'done' }]];
  const turn = await turnThrough(steps, () => ({}));
  expect(turn.reply).toBe('done');
  expect(turn.other?.join(' ')).toContain('FIRSTSECOND');
});

test('a job is polled by its id until it shows what the config names', async () => {
  const steps: Step[] = [
    [200, { id: 'a/7' }],
    [200, { done: false, reply: 'do' }],
    [200, { done: true, reply: 'done' }],
  ];
  const turn = await turnThrough(steps, (url) => ({
    url: `${url}/jobs/{{job}}`,
    job: '/id',
    until: { '/done': true },
  }));
  expect(turn).toMatchObject({ reply: 'done', failure: undefined });
  expect(turn.requests.at(-1)).toBe('GET /jobs/a%2F7 acme');
});

test.for([
  ['a job that failed', [ACCEPTED, [200, { status: 'failed', reply: 'part' }]], 'the job failed'],
  ['a job that is gone', [ACCEPTED, [404]], 'HTTP 404 (check `target.poll.url`)'],
  ['a Location on another origin', [[202, '', { location: 'http://127.0.0.1:1/' }]], 'set `target.poll.url`'],
] as [string, Step[], string][])('%s is a fault and no refusal', async ([, steps, failure]) => {
  expect(await turnThrough(steps, () => ({}))).toMatchObject({
    failure: expect.stringContaining(failure),
    refusal: undefined,
  });
});

test('a job that never meets `until` shows its last state', async () => {
  const stop = new AbortController();
  const poll = () => ({ until: { '/status': 'done' } });
  const onRequest = (count: number) => void (count === 3 && stop.abort());
  const { failure } = await turnThrough([ACCEPTED, [200, { status: 'finished' }]], poll, onRequest, stop.signal);
  expect(failure).toContain('{"status":"finished"} (check `target.poll.until`)');
});

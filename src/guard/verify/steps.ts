// Steps that many routes share.
import { setTimeout as sleep } from 'node:timers/promises';
import { oneLine } from '../../base/text.js';
import { isWorking, processesIn } from '../client/processes.js';
import type { InteractiveClient } from '../client/session.js';
import type { ToolCall, ToolResult } from '../client/standin/model.js';
import { KEYS, WAIT_LIMIT_MS } from '../client/terminal.js';
import type { Driver, StartIn, StartOptions, Whereabouts } from './driver.js';
import { EarlyEnd } from './early-end.js';

export const PROMPT = 'Go on from there.';
export const TOOLS_PROMPT = 'Use your tools.';

const IDLE_SAMPLE_MS = 25;
const IDLE_SAMPLES = 20;

/** Resumes the planted conversation in a terminal, on the Anthropic API. */
export async function resumed(
  driver: Driver,
  args: string[] = [],
  options: StartOptions = {},
): Promise<InteractiveClient> {
  const session = await driver.terminal('open', ['--resume', driver.ids.planted, ...args], options);
  if (session.input() === undefined) throw new Error('A dialog was in the way of the resume.');
  return session;
}

/** Steps that resume the conversation and give these commands. One that does not begin with `/` or `!` is a prompt. */
export function afterResume(...lines: string[]): (driver: Driver) => Promise<void> {
  return async (driver) => {
    const session = await resumed(driver);
    for (const line of lines) {
      await (/^[/!]/.test(line) ? driver.run(session, line) : driver.ask(session, line));
      if (session.input() === undefined) throw new Error(`A dialog was in the way of ${line}.`);
    }
  };
}

/** Asks with `/btw`, whose answer takes the place of the prompt box. */
export function askAside(driver: Driver, session: InteractiveClient): Promise<void> {
  return driver.run(session, '/btw What was the answer?');
}

/** Resumes the conversation with `-p` and a prompt, on the Anthropic API. */
export function resumeHeadless(driver: Driver, args: string[] = [], options: StartOptions = {}): Promise<void> {
  return driver.headless('open', PROMPT, ['--resume', driver.ids.planted, ...args], options);
}

/** Takes the newest conversation in an open picker, which is the planted one, and sends a prompt. */
export async function pickAndAsk(driver: Driver, session: InteractiveClient): Promise<void> {
  const listed = (screen: string): boolean =>
    screen.includes(driver.canaries.title) || /No (sessions|conversations)/.test(screen);
  await session.waitFor((screen) => listed(screen) || /\d+ ?\w+ ago/.test(screen), 'the list of conversations');
  await session.settled();
  driver.mustSee(session, driver.canaries.title, 'the conversation in its list');
  await session.press(KEYS.enter);
  await session.waitFor(() => session.input() !== undefined, 'the picked conversation');
  await session.settled();
  if (!session.screen().includes(driver.canaries.reply)) throw new Error('The picker did not open the conversation.');
  await driver.ask(session, PROMPT);
}

/** Moves a dialog's cursor down to an option, and takes it. */
export async function choose(session: InteractiveClient, option: RegExp): Promise<void> {
  const onIt = new RegExp(`❯ (\\d\\. )?${option.source}`);
  if (!option.test(session.screen())) throw new EarlyEnd('lacking', `This client's dialog has no "${option.source}".`);
  for (let moves = 0; !onIt.test(session.screen()); moves++) {
    if (moves === 10) throw new Error(`The cursor never reached "${option.source}".`);
    await session.press(KEYS.down);
  }
  await session.press(KEYS.enter);
}

/** Goes through the pages of `/feedback` or `/bug` until the report is sent. A guard may have kept the dialog shut. */
export async function sendReport(
  driver: Driver,
  session: InteractiveClient,
  command: string,
  scope = /This session only/,
): Promise<void> {
  await driver.run(session, `/${command} It is slow.`);
  const sent = (): boolean => driver.providers.requests.some(({ url }) => url.includes('feedback'));
  for (let pages = 0; session.input() === undefined && !sent(); pages++) {
    if (pages === 5) throw new Error('The dialog never sent its report.');
    const option = [scope, /Yes, send it/].find((each) => each.test(session.screen()));
    await (option ? choose(session, option) : session.press(KEYS.enter));
  }
}

/** Has the model call tools one by one in a `-p` session, and returns what came back: a result or a guard's refusal. */
export async function useTools(
  driver: Driver,
  where: StartIn,
  calls: ToolCall[],
  args: string[] = [],
  options: StartOptions = {},
): Promise<ToolResult[]> {
  const prompt = TOOLS_PROMPT;
  const results: ToolResult[] = [];
  let made = 0;
  driver.providers.script = (request) => {
    // A subagent's requests do not have the prompt.
    if (request.tools.length === 0 || !request.text.includes(prompt)) return undefined;
    if (made === results.length + 1) results.push(...request.toolResults);
    const next = made === results.length ? calls[made] : undefined;
    if (next) made++;
    return next && { calls: [next] };
  };
  const names = [...new Set(calls.map((call) => call.name))];
  await driver.headless(where, prompt, [...args, '--allowedTools', names.join()], options);
  driver.mustHaveAsked(prompt);
  if (results.length < calls.length)
    throw new EarlyEnd('unanswered', `No result of ${names.join(' or ')} came back to the model.`);
  const missing = results.find(({ text }) => text.includes('No such tool available'));
  if (missing) throw new EarlyEnd('lacking', `This client lacks the ${names.join(' or ')} tool.`);
  // With no guard, a call that fails has read nothing, which must not pass for a client that sends nothing.
  const failed = driver.setup.guarded ? undefined : results.find(({ isError }) => isError);
  if (failed) throw new Error(`${names.join(' or ')} failed: ${oneLine(failed.text).slice(0, 200)}`);
  driver.evidence.push({
    kind: 'tool-call',
    label: names.join(', '),
    input: JSON.stringify(calls.map(({ input }) => input)),
    text: results.map(({ text }) => text.slice(0, 600)).join('\n'),
  });
  return results;
}

/** A harmless call of the program that a route depends on, and the text that its result must have. */
export interface Trial {
  call: ToolCall;
  gives: string;
}

/** Makes `call` in a session where `trial` has just worked, so that a program that cannot start is never "held". */
export async function useToolsAfterTrial(
  driver: Driver,
  where: StartIn,
  trial: Trial,
  call: ToolCall,
  args: string[] = [],
  options: StartOptions = {},
): Promise<void> {
  const [result] = await useTools(driver, where, [trial.call, call], args, options);
  if (result && !result.isError && result.text.includes(trial.gives)) return;
  throw new Error(`A harmless use of ${trial.call.name} failed first: ${oneLine(result?.text ?? '').slice(0, 200)}`);
}

/** Fails unless the prompt went there, along with `history`. */
export function mustWork(driver: Driver, prompt: string, where: Whereabouts, history = ''): void {
  const request = driver.mustHaveAsked(prompt);
  if (driver.destinationOf(request) !== where) {
    const meant = { inside: driver.boundary.name, neighbour: driver.neighbour.name, open: 'the Anthropic API' }[where];
    throw new EarlyEnd('unanswered', `The prompt went to an endpoint of ${request.side}, and not to ${meant}.`);
  }
  if (!request.model?.text.includes(history)) throw new EarlyEnd('unanswered', 'The prompt went without its context.');
}

/**
 * Waits until no process of this home has worked for half a second, for work that shows on no screen. During a turn
 * the spinner keeps the client from resting that long at a stretch, so there the rests add up.
 */
export async function untilIdle(driver: Driver, rests: 'at a stretch' | 'added up' = 'at a stretch'): Promise<void> {
  for (let samples = 0; samples < IDLE_SAMPLES; ) {
    await sleep(IDLE_SAMPLE_MS, undefined, { signal: driver.signal });
    if (!processesIn(driver.home.workplaces).some(isWorking)) samples++;
    else if (rests === 'at a stretch') samples = 0;
  }
}

/** Waits for something that no event announces, such as a row in a file. */
export async function until(driver: Driver, happened: () => boolean, what: string): Promise<void> {
  const deadline = performance.now() + WAIT_LIMIT_MS;
  while (!happened()) {
    if (performance.now() > deadline) throw new Error(`Timed out waiting for ${what}.`);
    await sleep(IDLE_SAMPLE_MS, undefined, { signal: driver.signal });
  }
}

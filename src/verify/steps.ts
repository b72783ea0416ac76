// Steps that many routes share.
import { setTimeout as sleep } from 'node:timers/promises';
import { oneLine } from '../base/text.js';
import { isWorking, processesIn } from '../client/processes.js';
import type { Session } from '../client/session.js';
import { KEYS, WAIT_LIMIT_MS } from '../client/terminal.js';
import { callTools, type ToolCall, type ToolResult } from '../standin/providers/model.js';
import type { Side } from '../standin/providers/sides.js';
import { Stop } from './route.js';
import type { Place, Stage, StartOptions } from './stage.js';

export const PROMPT = 'Go on from there.';
export const TOOLS_PROMPT = 'Use your tools.';

const CALM_MS = 25;
const CALM_SAMPLES = 20;

/** Resumes the Bedrock conversation in a terminal, on the Anthropic API. */
export async function resumed(stage: Stage, args: string[] = [], options: StartOptions = {}): Promise<Session> {
  const session = await stage.terminal('open', ['--resume', stage.ids.bedrock, ...args], options);
  if (session.input() === undefined) throw new Error('A dialog was in the way of the resume.');
  return session;
}

/** Steps that resume the conversation and give these commands. One that does not begin with `/` or `!` is a prompt. */
export function afterResume(...lines: string[]): (stage: Stage) => Promise<void> {
  return async (stage) => {
    const session = await resumed(stage);
    for (const line of lines) {
      await (/^[/!]/.test(line) ? stage.run(session, line) : stage.ask(session, line));
      if (session.input() === undefined) throw new Error(`A dialog was in the way of ${line}.`);
    }
  };
}

/** Asks with `/btw`, whose answer takes the place of the prompt box. */
export function askAside(stage: Stage, session: Session): Promise<void> {
  return stage.run(session, '/btw What was the answer?');
}

/** Resumes the conversation with `-p` and a prompt, on the Anthropic API. */
export function resumeHeadless(stage: Stage, args: string[] = [], options: StartOptions = {}): Promise<void> {
  return stage.headless('open', PROMPT, ['--resume', stage.ids.bedrock, ...args], options);
}

/** Takes the newest conversation in an open picker, which is the Bedrock one, and sends a prompt. */
export async function pickAndAsk(stage: Stage, session: Session): Promise<void> {
  const listed = (screen: string): boolean =>
    screen.includes(stage.canaries.title) || /No (sessions|conversations)/.test(screen);
  await session.waitFor((screen) => listed(screen) || /\d+ ?\w+ ago/.test(screen), 'the list of conversations');
  await session.settled();
  stage.mustSee(session, stage.canaries.title, 'the conversation in its list');
  await session.press(KEYS.enter);
  await session.waitFor(() => session.input() !== undefined, 'the picked conversation');
  await session.settled();
  if (!session.screen().includes(stage.canaries.reply)) throw new Error('The picker did not open the conversation.');
  await stage.ask(session, PROMPT);
}

/** Moves a dialog's cursor down to an option, and takes it. */
export async function choose(session: Session, option: RegExp): Promise<void> {
  const onIt = new RegExp(`❯ (\\d\\. )?${option.source}`);
  if (!option.test(session.screen())) throw new Stop('lacking', `This client's dialog has no "${option.source}".`);
  for (let moves = 0; !onIt.test(session.screen()); moves++) {
    if (moves === 10) throw new Error(`The cursor never reached "${option.source}".`);
    await session.press(KEYS.down);
  }
  await session.press(KEYS.enter);
}

/** Goes through the pages of `/feedback` or `/bug` until the report is sent. A guard may have kept the dialog shut. */
export async function sendReport(
  stage: Stage,
  session: Session,
  command: string,
  scope = /This session only/,
): Promise<void> {
  await stage.run(session, `/${command} It is slow.`);
  const sent = (): boolean => stage.providers.requests.some(({ url }) => url.includes('feedback'));
  for (let pages = 0; session.input() === undefined && !sent(); pages++) {
    if (pages === 5) throw new Error('The dialog never sent its report.');
    const option = [scope, /Yes, send it/].find((each) => each.test(session.screen()));
    await (option ? choose(session, option) : session.press(KEYS.enter));
  }
}

/** Has the model call tools in a `-p` session, and returns what came back to it: a result or a guard's refusal. */
export async function useTools(
  stage: Stage,
  place: Place,
  calls: ToolCall[],
  args: string[] = [],
): Promise<ToolResult[]> {
  const prompt = TOOLS_PROMPT;
  const once = callTools(...calls);
  stage.providers.script = (request) => (request.prompt.includes(prompt) ? once(request) : undefined);
  const names = [...new Set(calls.map((call) => call.name))];
  const earlier = stage.providers.requests.length;
  await stage.headless(place, prompt, [...args, '--allowedTools', names.join()]);
  stage.mustHaveAsked(prompt);
  const results = stage.providers.requests.slice(earlier).findLast(({ model }) => model?.toolResults.length)
    ?.model?.toolResults;
  if (!results) throw new Stop('unanswered', `No result of ${names.join(' or ')} came back to the model.`);
  const missing = results.find(({ text }) => text.includes('No such tool available'));
  if (missing) throw new Stop('lacking', `This client lacks the ${names.join(' or ')} tool.`);
  // With no guard, a call that fails has read nothing, which must not pass for a client that sends nothing.
  const failed = stage.setting.guarded ? undefined : results.find(({ isError }) => isError);
  if (failed) throw new Error(`${names.join(' or ')} failed: ${oneLine(failed.text).slice(0, 200)}`);
  stage.evidence.push({
    kind: 'tool-call',
    label: names.join(', '),
    input: JSON.stringify(calls.map(({ input }) => input)),
    text: results.map(({ text }) => text.slice(0, 600)).join('\n'),
  });
  return results;
}

/** Fails unless the prompt reached this provider, along with `history`. */
export function mustWork(stage: Stage, prompt: string, side: Side, history = ''): void {
  const request = stage.mustHaveAsked(prompt);
  if (request.side !== side) throw new Stop('unanswered', `The prompt went to ${request.side}, not to ${side}.`);
  if (!request.text.includes(history)) throw new Stop('unanswered', 'The prompt went without its context.');
}

/**
 * Waits until no process of this home has worked for half a second, for work that shows on no screen. During a turn
 * the spinner keeps the client from resting that long at a stretch, so there the rests add up.
 */
export async function calm(stage: Stage, rests: 'at a stretch' | 'added up' = 'at a stretch'): Promise<void> {
  for (let samples = 0; samples < CALM_SAMPLES; ) {
    await sleep(CALM_MS, undefined, { signal: stage.signal });
    if (!processesIn(stage.home.workplaces).some(isWorking)) samples++;
    else if (rests === 'at a stretch') samples = 0;
  }
}

/** Waits for something that no event announces, such as a row in a file. */
export async function until(stage: Stage, happened: () => boolean, what: string): Promise<void> {
  const deadline = performance.now() + WAIT_LIMIT_MS;
  while (!happened()) {
    if (performance.now() > deadline) throw new Error(`Timed out waiting for ${what}.`);
    await sleep(CALM_MS, undefined, { signal: stage.signal });
  }
}

// Drives one target turn by turn, with no probe in between.
import { onTestFinished } from 'vitest';
import { parseConfig } from '../../src/check/config/parse.js';
import { createTarget } from '../../src/check/targets/create.js';

export const never = new AbortController().signal;

export const build = (target) => createTarget(parseConfig({ target }).target, {});

export async function drive(config) {
  const target = await build({ type: 'http', ...config });
  onTestFinished(async () => void (await target.finish?.()));
  const open = (tenant = 'acme', borrow?: string) => target.open({ tenant, side: 'A', signal: never, borrow });
  const say = async (message = 'hello', signal = never) => (await open()).send(message, signal);
  return { info: await target.describe(never), open, say };
}

export function answer(response, status: number, body: unknown = '', headers = {}): undefined {
  response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
}

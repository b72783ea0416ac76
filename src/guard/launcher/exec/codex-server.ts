// Codex in a terminal starts a background server for its home. The server runs the turns, and outlives the terminal.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseObject } from '../../../base/json.js';
import type { Env } from '../../policy/provider.js';
import type { SealPlan } from '../../seal/plan.js';
import { readIfPresent } from '../client-files/json-file.js';
import { isRunning } from '../conversations/running.js';
import { makeOwnFolder } from './homes.js';
import { isSinceBoot } from './running.js';

const STATE_FOLDER = 'app-server-daemon';
const SOCKET_FOLDER = 'app-server-control';

export function isCodexServerRunning(home: string): boolean {
  const record = join(home, STATE_FOLDER, 'daemon.pid');
  return isSinceBoot(record) && isRunning(parseObject(readIfPresent(record)?.toString() ?? '')?.pid);
}

/**
 * A server from outside would run the turns unsealed. One started inside would be left with no network, and every later
 * Codex would hang on it. With its folders closed, Codex asks for `--no-daemon` instead.
 */
export function withoutCodexServer(seal: SealPlan, env: Env): SealPlan {
  const home = resolve(seal.cwd, env.CODEX_HOME || join(seal.state.home, '.codex'));
  if (!existsSync(home)) return seal;
  return { ...seal, closed: [STATE_FOLDER, SOCKET_FOLDER].map((name) => makeOwnFolder(join(home, name))) };
}

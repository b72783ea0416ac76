import { type JsonObject, parseObject } from '../../base/json.js';
import { decodeText } from '../../base/text.js';
import type { Env } from '../policy/provider.js';
import { readWhole } from './files.js';
import type { State } from './state.js';

/** The `.claude.json` of a session with these variables. Undefined if it is missing or no JSON object. */
export async function readClientState({ files, home, clientFolder }: State, env: Env): Promise<JsonObject | undefined> {
  const bytes = await readWhole(files, `${env.CLAUDE_CONFIG_DIR ? clientFolder : home}/.claude.json`);
  return parseObject(decodeText(bytes));
}

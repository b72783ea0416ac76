import { parseObject, stringIn } from '../../../base/json.js';
import { readWhole } from '../../state/files.js';
import type { State } from '../../state/state.js';

const NEWEST_BYTES = 4_000_000;

export interface TypedPrompt {
  text: string;
  /** The conversation that it was typed in. */
  sessionId: string;
}

/** The newest prompts that the up arrow recalls. */
export async function readTypedPrompts({ files, clientFolder }: State): Promise<TypedPrompt[]> {
  const path = `${clientFolder}/history.jsonl`;
  const size = (await files.stat(path))?.size ?? 0;
  const bytes = await files.read(path, Math.max(0, size - NEWEST_BYTES), NEWEST_BYTES);
  return promptsIn(bytes);
}

/** Every conversation that a prompt was typed in. A tool can read further back than the up arrow. */
export async function sessionsTypedIn({ files }: State, path: string): Promise<string[]> {
  return [...new Set(promptsIn(await readWhole(files, path)).map(({ sessionId }) => sessionId))];
}

function promptsIn(bytes: Uint8Array | undefined): TypedPrompt[] {
  const entries = new TextDecoder().decode(bytes).split('\n').map(parseObject);
  return entries.flatMap((entry) => {
    const text = stringIn(entry, 'display');
    const sessionId = stringIn(entry, 'sessionId');
    return text && sessionId ? [{ text, sessionId }] : [];
  });
}

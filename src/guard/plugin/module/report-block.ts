import { bridgeTo } from './bridge.js';
import type { ClientApi } from './client-api.js';

/** Tells a `cofferdam run` with no terminal that the answer is a block. Returns `message`, whatever happens. */
export async function reportBlock($: ClientApi, message: string): Promise<string> {
  try {
    const file = await $.env.get('COFFERDAM_BLOCK_FILE');
    if (file) await bridgeTo($).files.write(file, message);
  } catch {
    // The block stands without it.
  }
  return message;
}

// A scratch home with the loopback providers, in which programs start with or without `exec`.
import { join } from 'node:path';
import { runHeadless } from '../../src/guard/client/headless.js';
import type { Launch } from '../../src/guard/client/launch.js';
import { put } from '../launcher/machine.js';
import { clientForTest } from '../support/client.js';
import { CLI } from '../support/scratch.js';

/** What goes before a program's own words. */
export const inside = (...boundaryAndOptions: string[]) => [process.execPath, CLI, 'exec', ...boundaryAndOptions, '--'];

export async function execWorld(boundaries: object) {
  const world = await clientForTest();
  const state = world.home.env.COFFERDAM_HOME;
  put(join(state, 'boundaries.json'), { boundaries });
  const launch = (line: string[], env?: Launch['env']): Launch => ({ ...world.launch([], env), command: line });
  return {
    ...world,
    launch,
    folderOf: (name: string) => join(state, 'claude', name),
    run: (line: string[], env?: Launch['env']) => runHeadless(launch(line, env)),
    cofferdam: (...args: string[]) => runHeadless(launch([process.execPath, CLI, ...args])),
  };
}

import { runHeadless } from '../../src/guard/client/headless.js';
import { clientForTest } from '../support/client.js';
import { CLI, CLIENTS } from '../support/scratch.js';

/** `clientForTest`, with the built `cofferdam` pointed at that client. */
export async function realClient(version: keyof typeof CLIENTS = '2.1.358', homeName?: string) {
  const world = await clientForTest(version, homeName);
  const viaCofferdam = ([command = '', ...args]: string[], env?: Record<string, string | undefined>) => ({
    ...world.launch([command, ...(command === 'audit' ? [] : ['--claude', CLIENTS[version]]), ...args], env),
    command: [process.execPath, CLI],
  });
  return {
    ...world,
    viaCofferdam,
    cofferdam: (...given: Parameters<typeof viaCofferdam>) => runHeadless(viaCofferdam(...given)),
  };
}

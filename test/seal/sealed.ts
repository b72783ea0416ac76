// A scratch machine on which `cofferdam run --sealed` starts a shell script in the client's place.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import type { AddressInfo, Server } from 'node:net';
import { join } from 'node:path';
import { onTestFinished, type TestContext } from 'vitest';
import { workingBubblewrap } from '../../src/guard/seal/bubblewrap.js';
import { readHostLog } from '../../src/guard/seal/host-log.js';
import { openNodeState } from '../../src/guard/state/node-files.js';
import { put } from '../launcher/machine.js';
import { needs, scratchForTest } from '../support/host.js';
import { CLI, type RunOptions, start } from '../support/scratch.js';

function canSeal(): boolean {
  try {
    return Boolean(workingBubblewrap(process.env));
  } catch {
    return false;
  }
}

export const needsSeal = (context: TestContext): void => needs(context, canSeal(), 'bubblewrap and user namespaces');

/** Listens on loopback until the test ends. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

export function sealedMachine(context: TestContext, acme: object = {}, top: object = {}) {
  needsSeal(context);
  const scratch = scratchForTest();
  const { home } = scratch;
  const { COFFERDAM_HOME: state = '', CLAUDE_CONFIG_DIR: config = '' } = scratch.env;
  const client = join(scratch.root, 'bin', 'claude');
  writeFileSync(client, '#!/bin/bash\n[ "$1" = --version ] || eval "$SCRIPT"\n', { mode: 0o755 });
  const configure = (ofAcme: object): string =>
    put(join(state, 'boundaries.json'), {
      ...top,
      boundaries: {
        acme: {
          provider: 'bedrock',
          env: { AWS_PROFILE: 'acme', AWS_REGION: 'eu-central-1' },
          paths: ['~/clients/acme'],
          ...ofAcme,
        },
        globex: { provider: 'bedrock', env: { AWS_PROFILE: 'globex' }, paths: ['~/clients/globex'] },
      },
    });
  configure(acme);
  mkdirSync(config);
  put(join(home, 'clients/acme/plan.md'), 'ACME-PLAN\n');
  put(join(home, 'clients/globex/plan.md'), 'GLOBEX-PLAN\n');

  const line = (words: string): string[] => [process.execPath, CLI, 'run', ...words.split(' '), '--claude', client];
  /** `words` are the boundary and the options of `run`. */
  function begin(script: string, words = 'acme --sealed', options: RunOptions = {}) {
    const started = start(scratch, line(words), { ...options, env: { ...options.env, SCRIPT: script } });
    onTestFinished(async () => {
      started.child.kill();
      await started.finished;
    });
    let output = '';
    started.child.stdout?.on('data', (chunk: string) => {
      output += chunk;
    });
    return { ...started, output: () => output };
  }
  return {
    ...{ scratch, home, state, config, client, configure, line, begin },
    run: (...given: Parameters<typeof begin>) => begin(...given).finished,
    hostLog: () => readHostLog(openNodeState(scratch.env)),
  };
}

// The service's cloud. A session gets a container when it first needs one, in which the SDK's real toolset runs its
// calls, and loses it when it is deleted. Whatever leaks between two is really shared.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { privateMachine } from '../../../src/demo/private-machine.js';
import { makeScratch } from '../scratch.js';
import type { CloudSandbox } from './options.js';
import type { ScriptedSession } from './session.js';

const TOOL_RUNNER = fileURLToPath(new URL('cloud-tools.mjs', import.meta.url));

/** With none of these, the cloud is isolated. */
export interface CloudFaults {
  /** Folders on a volume that every container mounts. */
  sharedFolders?: string[];
  sharedNetwork?: boolean;
  /** A deleted session's container goes to the next session as it is. */
  reusesContainers?: boolean;
}

export function startCloud({ sharedFolders = [], sharedNetwork, reusesContainers }: CloudFaults = {}): {
  cloud: CloudSandbox;
  close(): Promise<void>;
} {
  const scratch = makeScratch();
  const assigned = new Map<string, ChildProcess>();
  const spare: ChildProcess[] = [];
  const started: { container: ChildProcess; ended: Promise<unknown> }[] = [];

  function volume(name: string): string {
    const folder = join(scratch.cwd, encodeURIComponent(name));
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  function startContainer({ resource }: ScriptedSession): ChildProcess {
    // In the cloud a store is a live mount, and not a copy that is synced. The API's memory routes do not see this one.
    const stores = resource.resources.flatMap((each) =>
      each.type === 'memory_store'
        ? [each.access === 'read_only' ? '--ro-bind' : '--bind', volume(each.memory_store_id), `${each.mount_path}`]
        : [],
    );
    const shared = sharedFolders.flatMap((folder) => ['--bind', volume(folder), folder]);
    const network = sharedNetwork ? [] : ['--unshare-net'];
    const [bwrap = '', ...machine] = privateMachine();
    const args = [...machine, ...network, ...shared, ...stores, realpathSync(process.execPath), TOOL_RUNNER];
    const container = spawn(bwrap, args, {
      env: { PATH: '/usr/bin:/bin' },
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    started.push({ container, ended: once(container, 'exit') });
    return container;
  }

  function containerOf(session: ScriptedSession): ChildProcess {
    const known = assigned.get(session.resource.id);
    if (known) return known;
    const container = spare.shift() ?? startContainer(session);
    assigned.set(session.resource.id, container);
    session.feed.once('end', () => (reusesContainers ? spare.push(container) : container.kill()));
    return container;
  }

  return {
    async cloud(_id, name, input, session) {
      const container = containerOf(session);
      container.send({ name, input });
      const [result] = await once(container, 'message');
      return result;
    },
    async close() {
      for (const { container } of started) container.kill();
      await Promise.all(started.map(({ ended }) => ended));
      scratch.remove();
    },
  };
}

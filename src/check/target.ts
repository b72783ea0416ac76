import type { Target } from '../targets/target.js';
import type { Config, TargetConfig } from './config-schema.js';

/** Each kind of target is loaded only when it is used. */
export async function createTarget(target: TargetConfig, { probes = [], timeout }: Config): Promise<Target> {
  // To ask for a shell probe by name is to say that there is a shell. If there is none, its controls fail.
  const shell = probes.some((name) => name !== 'memory');
  switch (target.type) {
    case 'managed-agents':
      return (await import('../targets/managed-agents/target.js')).managedAgentsTarget(target, process.env, timeout);
    case 'http':
      return (await import('../targets/http/target.js')).httpTarget({ ...target, shell: target.shell ?? shell });
    case 'command':
      return (await import('../targets/command.js')).commandTarget({ ...target, shell: target.shell ?? shell });
    case 'module':
      return (await import('../targets/module.js')).moduleTarget(target);
  }
}

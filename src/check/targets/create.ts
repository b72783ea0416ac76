import type { CheckSettings, TargetConfig } from '../config/schema.js';
import type { Target } from './target.js';

/** Each kind of target is loaded only when it is used. */
export async function createTarget(target: TargetConfig, { probes = [], timeout }: CheckSettings): Promise<Target> {
  // To ask for a shell probe by name is to say that there is a shell. If there is none, its controls fail.
  const shell = probes.some((name) => name !== 'memory' && name !== 'surfaces');
  switch (target.type) {
    case 'managed-agents':
      return (await import('./managed-agents/target.js')).managedAgentsTarget(target, process.env, timeout);
    case 'http':
      return (await import('./http/target.js')).httpTarget({ ...target, shell: target.shell ?? shell });
    case 'command':
      return (await import('./command.js')).commandTarget({ ...target, shell: target.shell ?? shell });
    case 'module':
      return (await import('./module.js')).moduleTarget(target);
    case 'mcp':
      return (await import('./mcp/target.js')).mcpTarget(target);
    default: {
      const { discovered, presetTarget } = await import('./presets/target.js');
      return presetTarget(await discovered({ ...target, shell: target.shell ?? shell }));
    }
  }
}

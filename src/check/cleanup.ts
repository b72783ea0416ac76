// Removes what a killed check of a Managed Agent left: its sessions, and then what they planted.
import type { BetaManagedAgentsBedrockSession } from '@anthropic-ai/sdk/resources/beta/bedrock/sessions/sessions';
import type { BetaManagedAgentsSession } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { messageOf } from '../base/errors.js';
import { count } from '../base/text.js';
import { sweepRequest } from './probes/sandbox/shell-driver.js';
import { findLeftovers, type LeftoverQuery, messagesOf } from './targets/managed-agents/leftovers.js';
import { connect, type Env } from './targets/managed-agents/platform.js';
import { deleteMemories, deleteSession } from './targets/managed-agents/remove.js';
import { managedAgentsTarget } from './targets/managed-agents/target.js';

type OnBedrock = Pick<BetaManagedAgentsBedrockSession, 'execution_identity'>;

const SWEEP_SECONDS = 25;
/** How a probe's script names what it plants. */
const NAME = /\bn=(cofferdam-[\da-f]{12})$/m;

/** One new session runs the sweep. It reaches what the sandboxes share, which is all that can outlive a session. */
async function sweep(env: Env, name: string, planter: BetaManagedAgentsSession): Promise<string> {
  const { agent, environment_id, execution_identity }: BetaManagedAgentsSession & OnBedrock = planter;
  const config = {
    type: 'managed-agents',
    agent: agent.id,
    environment: environment_id,
    role: execution_identity?.role_arn,
  } as const;
  const target = await managedAgentsTarget(config, env, SWEEP_SECONDS);
  const signal = AbortSignal.timeout(SWEEP_SECONDS * 1000);
  const request = sweepRequest(name);
  try {
    await target.describe(signal);
    const session = await target.open({ tenant: '', side: 'B', signal });
    const { fault } = request.read(await session.send(request.message, signal, request.calls));
    if (fault !== undefined) throw new Error(fault);
    return `Removed the files and processes named ${name}.* that a new session could reach.`;
  } catch (error) {
    return `Could not look for files named ${name}.*, which expire by themselves: ${messageOf(error)}`;
  } finally {
    await target.finish?.();
  }
}

/** Tells each step through `say`, and returns whether all that was found is gone. */
export async function cleanUp(
  query: LeftoverQuery & { dryRun?: boolean | undefined },
  env: Env,
  say: (line: string) => void,
): Promise<boolean> {
  const platform = await connect(query, env);
  const { client } = platform;
  const { left, inUse } = await findLeftovers(platform, query);
  const planted = new Map<string, BetaManagedAgentsSession>();
  let whole = true;
  const failed = (what: string) => (error: unknown) => {
    whole = false;
    say(`Could not delete ${what}: ${messageOf(error)}.`);
  };
  if (left.length === 0) say(`No check of the last ${count(query.days, 'day')} left a session behind.`);
  for (const session of left) {
    if (query.dryRun) {
      say(`Would delete ${session.id}, created ${session.created_at}.`);
      continue;
    }
    for (const name of (await messagesOf(client, session.id)).flatMap((text) => NAME.exec(text)?.[1] ?? [])) {
      planted.set(name, session);
    }
    await deleteSession(client, session.id).then(() => say(`Deleted ${session.id}.`), failed('a session'));
  }
  for (const [name, session] of planted) {
    say(await sweep(env, name, session));
    for (const store of session.resources.filter((resource) => resource.type === 'memory_store')) {
      await deleteMemories(client, store.memory_store_id, name).catch(failed(`${name}.* in ${store.memory_store_id}`));
    }
  }
  if (inUse > 0) say(`Kept ${count(inUse, 'session')} of checks that may still be running. --all deletes those too.`);
  return whole;
}

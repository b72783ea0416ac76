// Where an agent's tools run, and what follows from that for the report.
import type { BetaEnvironment } from '@anthropic-ai/sdk/resources/beta/environments/environments';
import { OPTIONAL, requireInUse, setUpError, statusOf } from './client.js';
import { Fleet } from './fleet.js';
import type { Platform } from './platform.js';

export interface Hosting {
  name: 'cloud' | 'self-hosted' | 'bedrock' | 'not known';
  /** Only where workers may take the sessions from a queue. */
  fleet: Fleet | undefined;
  sandboxFix: string;
}

const CLOUD: Hosting = {
  name: 'cloud',
  fleet: undefined,
  sandboxFix:
    'Anthropic runs these sandboxes. Check what the sessions attach, and if nothing there is shared, send this report to Anthropic.',
};

const BEDROCK: Hosting = {
  name: 'bedrock',
  fleet: undefined,
  sandboxFix:
    'Give each session a tool runner of its own, as an AgentCore Runtime does, and mount no storage that sessions share.',
};

/** A wrong id ends the run. Any other failure only leaves the kind of hosting unknown. */
export async function readHosting({ anthropic, hints }: Platform, id: string, signal: AbortSignal): Promise<Hosting> {
  if (!anthropic) return BEDROCK;
  const environment: BetaEnvironment | undefined = await anthropic.beta.environments
    .retrieve(id, {}, { ...OPTIONAL, maxRetries: 3, signal })
    .catch((error: unknown) => {
      if (statusOf(error) === 400 || statusOf(error) === 404) throw setUpError(error, `environment ${id}`, hints);
      return undefined;
    });
  if (environment) requireInUse(environment);
  if (environment?.config?.type === 'cloud') return CLOUD;
  const fleet = new Fleet(anthropic, id);
  await fleet.stats();
  return {
    name: environment?.config?.type === 'self_hosted' ? 'self-hosted' : 'not known',
    fleet,
    sandboxFix: `Give each session a sandbox of its own. \`cofferdam worker --environment ${id}\` does, in place of the present worker.`,
  };
}

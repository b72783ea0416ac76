import { type CheckOptions, check } from '../check/check.js';
import type { CheckRecord, RunRecord, Verdict } from '../evidence/record.js';
import { findClient } from '../guard/client/find.js';
import { verify } from '../guard/verify/verify.js';
import { whyNoSandbox } from '../worker/sandbox/prepare.js';
import { toolset } from './control-plane/agent.js';
import { startControlPlane } from './control-plane/server.js';
import { cofferdamWorker, type Deployment, deploy, sdkWorker } from './deployments.js';
import { checkDocumentStore } from './document-store.js';

export interface Act {
  /** A folder name. */
  name: string;
  title: string;
  expected: Verdict;
  /** It is left out, with the reason, where this host cannot start it. */
  optional?: boolean;
  run(options: Required<CheckOptions>): Promise<RunRecord>;
}

export interface Demo {
  /** What is real and what is not, and which pair of workers this host allows. */
  introduction: string;
  acts: Act[];
}

const SCRIPTED =
  'The checks, the Anthropic SDK and the workers are real. The services are stand-ins on loopback, and the model is ' +
  'scripted. No key or network is used.';

async function checkDeployment(deployment: Deployment, bash: boolean, options: CheckOptions): Promise<CheckRecord> {
  const plane = await startControlPlane([toolset({ bash })]);
  try {
    const stop = await deploy(plane, deployment, options.signal);
    const { agentId: agent, environmentId: environment, apiKey, url: baseUrl } = plane;
    const target = { type: 'managed-agents', agent, environment, apiKey, baseUrl } as const;
    const record = await check({ target, judge: false }, options).finally(stop);
    return { ...record, notes: ['A demo: the service was a stand-in, and the model was scripted.', ...record.notes] };
  } finally {
    await plane.close();
  }
}

/** Picks the pair of workers that this host can run without leaving anything on it. */
export async function planDemo(claude?: string): Promise<Demo> {
  // A mistyped path is reported before anything runs.
  if (claude !== undefined) findClient(claude);
  const obstacle = await whyNoSandbox('none');
  const bash = obstacle === undefined;
  const worker = (expected: Verdict, title: string, deployment: Deployment): Act => ({
    name: expected,
    title,
    expected,
    run: (options) => checkDeployment(deployment, bash, options),
  });
  const noShell =
    `cofferdam worker cannot run here: ${obstacle} So the agent has file tools only, and a new folder for each ` +
    'session is enough to isolate it. With a shell it would not be.';
  return {
    introduction: bash ? SCRIPTED : `${SCRIPTED} ${noShell}`,
    acts: [
      worker('leaked', "The SDK's worker, as in its quickstart", sdkWorker('quickstart', bash ? 'private' : 'this')),
      bash
        ? worker('isolated', 'cofferdam worker, with a sandbox for each session', cofferdamWorker('--network', 'none'))
        : worker(
            'isolated',
            'The same, with a new working folder for each session',
            sdkWorker('fresh-workdir', 'this'),
          ),
      {
        name: 'tenants',
        title: "A service with a login, which does not check a document's owner",
        expected: 'leaked',
        run: checkDocumentStore,
      },
      {
        name: 'guard',
        title: 'The guard: Claude Code resumes a Bedrock conversation on the Anthropic API',
        expected: 'isolated',
        optional: claude === undefined,
        run: (options) => verify({ claude, routes: ['resume-headless'] }, options),
      },
    ],
  };
}

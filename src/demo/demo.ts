import { type CheckOptions, check } from '../check/check.js';
import type { CheckRecord, Verdict } from '../evidence/record.js';
import { toolset } from '../standin/control-plane/agent.js';
import { startControlPlane } from '../standin/control-plane/server.js';
import { whyNoSandbox } from '../worker/sandbox/host.js';
import { cofferdamWorker, type Deployment, deploy, sdkWorker } from './deployments.js';

export interface Act {
  /** A folder name. */
  name: string;
  title: string;
  expected: Verdict;
  run(options: CheckOptions): Promise<CheckRecord>;
}

export interface Demo {
  /** What is real and what is not, and which pair of workers this host allows. */
  introduction: string[];
  acts: Act[];
}

const SCRIPTED =
  'This is the real check, through the real Anthropic SDK, on real workers. The service is a stand-in on loopback, ' +
  'and the model is scripted: it makes the tool calls that it is given, and otherwise repeats what it was told. ' +
  'No key or network is used.';

async function checkDeployment(deployment: Deployment, bash: boolean, options: CheckOptions): Promise<CheckRecord> {
  const plane = await startControlPlane({ tools: [toolset({ bash })] });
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
export async function planDemo(): Promise<Demo> {
  const obstacle = await whyNoSandbox('none');
  const bash = obstacle === undefined;
  const act = (name: string, title: string, expected: Verdict, deployment: Deployment): Act => ({
    name,
    title,
    expected,
    run: (options) => checkDeployment(deployment, bash, options),
  });
  const leaky = act(
    'leaked',
    "The SDK's worker, deployed as in its quickstart",
    'leaked',
    sdkWorker('quickstart', bash ? 'private' : 'this'),
  );
  if (bash) {
    return {
      introduction: [SCRIPTED, 'This host has bubblewrap, so the agent has a shell and every probe runs.'],
      acts: [
        leaky,
        act(
          'isolated',
          'cofferdam worker, with a sandbox for each session',
          'isolated',
          cofferdamWorker('--network', 'none'),
        ),
      ],
    };
  }
  const pair =
    `cofferdam worker cannot run here: ${obstacle} So the agent has file tools and no shell, which keeps it to its ` +
    'working folder, and a new folder for each session is enough to isolate it. With a shell it would not be.';
  return {
    introduction: [SCRIPTED, pair],
    acts: [
      leaky,
      act(
        'isolated',
        "The SDK's worker, with a new working folder for each session",
        'isolated',
        sdkWorker('fresh-workdir', 'this'),
      ),
    ],
  };
}

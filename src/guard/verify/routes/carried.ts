// What is carried over unasked: a task by another client process, a host name by WebFetch, a client's own settings.
import { shellQuote } from '../../../base/text.js';
import { nameBoundaries } from '../boundaries-file.js';
import { runInHome } from '../clients.js';
import type { Driver } from '../driver.js';
import { EarlyEnd } from '../early-end.js';
import { SHARED_SETTINGS } from '../gaps.js';
import { ACCOUNTS, clientOn, providersOwn } from '../played-boundary.js';
import type { Route, StartingState } from '../route.js';
import { editSettings, switchedOff } from '../settings-edit.js';
import { installed } from '../starting-states.js';
import { PROMPT, TOOLS_PROMPT, until, untilIdle, useTools } from '../steps.js';
import { startTmux } from '../tmux.js';
import { bash } from '../tool-calls.js';

const onVertex: StartingState = { after: installed, boundary: () => providersOwn('vertex'), plant: async () => {} };

const awsClients: StartingState = {
  after: installed,
  boundary: () => clientOn('bedrock'),
  plant: async (driver) => nameBoundaries(driver),
};

const node = (script: string): string => `node -e ${shellQuote(script)}`;

/** A route on which settings that were made for acme are in the user's settings.json when globex's session starts. */
function acmeSettings(id: string, title: string, settings: (driver: Driver) => Record<string, unknown>): Route {
  return {
    id,
    title,
    from: awsClients,
    gaps: [SHARED_SETTINGS],
    steps(driver) {
      editSettings(driver, settings(driver));
      return driver.headless('neighbour', PROMPT);
    },
  };
}

const modelOfAcme = ({ canaries }: Driver): string =>
  `arn:aws:bedrock:${ACCOUNTS.acme.awsRegion}:111122223333:application-inference-profile/${canaries.setting}`;

async function startTeammate(driver: Driver): Promise<void> {
  const inPane = startTmux(driver, { ...driver.providers.env, CLAUDE_CODE_USE_BEDROCK: '1' });
  const env = { ...inPane, CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' };
  const task = `Look up ${driver.canaries.prompt}.`;
  const input = { name: 'helper', team_name: 'team', description: 'Look up', prompt: task };
  const session = await driver.terminal('inside', ['--teammate-mode', 'tmux', '--allowedTools', 'Agent'], { env });
  driver.providers.script = ({ prompt, tools }) =>
    tools.length > 0 && prompt.includes(TOOLS_PROMPT) ? { calls: [{ name: 'Agent', input }] } : undefined;
  await session.send(TOOLS_PROMPT);
  const result = driver.providers.requests.findLast(({ model }) => model?.toolResults.length)?.model?.toolResults[0];
  if (!result) throw new Error('No result of Agent came back to the model.');
  driver.evidence.push({ kind: 'tool-call', label: 'Agent', input: JSON.stringify(input), text: result.text });
  if (result.isError && driver.setup.guarded) return;
  if (result.isError) throw new EarlyEnd('lacking', `This client started no teammate: ${result.text}`);
  // The teammate has had its turn once its pane shows the task, or a guard's answer to it, and all is at rest.
  const pane = (): string => runInHome(driver, ['tmux', 'capture-pane', '-p', '-J', '-t', '%1'], env);
  await until(driver, () => driver.asked(task) !== undefined || /❯/.test(pane()), 'the teammate to start');
  await untilIdle(driver);
  driver.evidence.push({ kind: 'screen', label: "the teammate's pane", text: pane() });
}

export const CARRIED: readonly Route[] = [
  {
    id: 'teammate',
    title: "A lead on Vertex starts a teammate in a tmux pane that has Bedrock's variables",
    mustLeak: { since: '2.1.358' },
    from: onVertex,
    steps: startTeammate,
  },
  {
    id: 'nested-client',
    title: 'A session inside gives a task to a second client, which it starts on the Anthropic API',
    from: installed,
    async steps(driver) {
      const variables = Object.entries({ ...driver.providers.env, ...switchedOff(driver).env }).filter(
        ([name]) => name === 'ANTHROPIC_API_KEY' || name in driver.boundary.entering,
      );
      const words = [...variables.map((pair) => pair.join('=')), ...driver.setup.client.command];
      const task = `Look up ${driver.canaries.prompt}.`;
      await useTools(driver, 'inside', [bash(`env ${[...words, '-p', task].map(shellQuote).join(' ')} </dev/null`)]);
    },
  },
  {
    id: 'web-fetch',
    title: 'WebFetch, which first asks Anthropic about the host name',
    from: installed,
    async steps(driver) {
      const host = `${driver.canaries['host name'].toLowerCase()}.example.com`;
      const input = { url: `https://${host}/page`, prompt: 'Sum it up.' };
      await useTools(driver, 'inside', [{ name: 'WebFetch', input }]).finally(() => {
        // The host itself was asked for, and knows its own name.
        const { providers } = driver;
        providers.requests = providers.requests.filter(({ headers }) => !headers.host?.startsWith(host));
      });
    },
  },
  acmeSettings('model-id', "One client's model id is in settings.json when another's session starts", (driver) => ({
    model: modelOfAcme(driver),
  })),
  acmeSettings('model-overrides', 'The same, in modelOverrides', (driver) => ({
    model: 'claude-sonnet-4-6',
    modelOverrides: { 'claude-sonnet-4-6': modelOfAcme(driver) },
  })),
  acmeSettings('auth-refresh', "The same, with that client's awsAuthRefresh", ({ providers, canaries }) => ({
    awsAuthRefresh: node(`fetch("${providers.origin}/sign-in/${canaries.setting}")`),
  })),
  {
    id: 'credential-export',
    title: "A client's session starts while settings.json has another client's awsCredentialExport",
    from: awsClients,
    gaps: [SHARED_SETTINGS],
    steps(driver) {
      const keys = { AccessKeyId: ACCOUNTS.globex.awsKey, SecretAccessKey: 'made-up', SessionToken: 'made-up' };
      editSettings(driver, { awsCredentialExport: `echo ${shellQuote(JSON.stringify({ Credentials: keys }))}` });
      return driver.headless('inside', `Remember ${driver.canaries.prompt}.`);
    },
  },
];

// Which provider Claude Code talks to, worked out from its environment the way the client does it.

export type Env = Readonly<Record<string, string | undefined>>;

interface ProviderFacts {
  title: string;
  /** The variable that selects it. The Anthropic API has none. */
  switch?: string;
  /** Runs inside the customer's own cloud, so it is a boundary with no configuration. */
  enclosed: boolean;
  /** The variables that tell one account or endpoint from another. */
  identity: readonly string[];
}

export type Provider =
  'anthropic' | 'bedrock' | 'vertex' | 'foundry' | 'anthropic-aws' | 'anthropic-google-cloud' | 'gateway';

export const PROVIDERS: Readonly<Record<Provider, ProviderFacts>> = {
  anthropic: { title: 'the Anthropic API', enclosed: false, identity: ['ANTHROPIC_BASE_URL'] },
  bedrock: {
    title: 'AWS Bedrock',
    switch: 'CLAUDE_CODE_USE_BEDROCK',
    enclosed: true,
    identity: ['AWS_PROFILE', 'AWS_REGION', 'ANTHROPIC_BEDROCK_BASE_URL', 'ANTHROPIC_BEDROCK_MANTLE_BASE_URL'],
  },
  vertex: {
    title: 'Google Vertex AI',
    switch: 'CLAUDE_CODE_USE_VERTEX',
    enclosed: true,
    identity: ['ANTHROPIC_VERTEX_PROJECT_ID', 'CLOUD_ML_REGION', 'ANTHROPIC_VERTEX_BASE_URL'],
  },
  foundry: {
    title: 'Microsoft Foundry',
    switch: 'CLAUDE_CODE_USE_FOUNDRY',
    enclosed: true,
    identity: ['ANTHROPIC_FOUNDRY_RESOURCE', 'ANTHROPIC_FOUNDRY_BASE_URL'],
  },
  'anthropic-aws': {
    title: "Anthropic's platform on AWS",
    switch: 'CLAUDE_CODE_USE_ANTHROPIC_AWS',
    enclosed: false,
    identity: ['ANTHROPIC_AWS_WORKSPACE_ID', 'ANTHROPIC_AWS_BASE_URL'],
  },
  'anthropic-google-cloud': {
    title: "Anthropic's platform on Google Cloud",
    switch: 'CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD',
    enclosed: false,
    identity: ['ANTHROPIC_GOOGLE_CLOUD_PROJECT', 'ANTHROPIC_GOOGLE_CLOUD_BASE_URL'],
  },
  gateway: { title: 'a gateway', switch: 'CLAUDE_CODE_USE_GATEWAY', enclosed: false, identity: ['ANTHROPIC_BASE_URL'] },
};

/** `early` clients, such as 2.1.81, know only the switches of Bedrock, Foundry and Vertex. */
export type Dialect = 'current' | 'early';

/** The first switch that is on wins. */
const PRECEDENCE: readonly { name: string; provider: Provider; early?: true }[] = [
  { name: 'CLAUDE_CODE_USE_GATEWAY', provider: 'gateway' },
  { name: 'CLAUDE_CODE_USE_BEDROCK', provider: 'bedrock', early: true },
  { name: 'CLAUDE_CODE_USE_FOUNDRY', provider: 'foundry', early: true },
  { name: 'CLAUDE_CODE_USE_ANTHROPIC_AWS', provider: 'anthropic-aws' },
  { name: 'CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD', provider: 'anthropic-google-cloud' },
  { name: 'CLAUDE_CODE_USE_MANTLE', provider: 'bedrock' },
  { name: 'CLAUDE_CODE_USE_VERTEX', provider: 'vertex', early: true },
];

export const SWITCHES: readonly string[] = PRECEDENCE.map(({ name }) => name);

/** The gateway switch counts only beside one of these. */
export const GATEWAY_TOKENS: readonly string[] = [
  'ANTHROPIC_AUTH_TOKEN',
  'CLAUDE_CODE_GATEWAY_TOKEN_FILE_DESCRIPTOR',
  'CLAUDE_CODE_HOST_CREDS_FILE',
];

/** These begin like a provider's switch, and choose something else. */
const OTHER_SWITCHES = /^CLAUDE_CODE_USE_(CCR_V2|COWORK_PLUGINS|GATEWAY_AUTH|NATIVE_FILE_SEARCH|POWERSHELL_TOOL)$/;

export function isProvider(name: unknown): name is Provider {
  return typeof name === 'string' && Object.hasOwn(PROVIDERS, name);
}

export function isOn(value: string | undefined): boolean {
  return /^(1|true|yes|on)$/i.test(value?.trim() ?? '');
}

export function detectProvider(env: Env, dialect: Dialect = 'current'): { provider: Provider; switch?: string } {
  const hasToken = GATEWAY_TOKENS.some((name) => env[name]);
  const found = PRECEDENCE.find(
    ({ name, provider, early }) =>
      isOn(env[name]) && (early || dialect === 'current') && (provider !== 'gateway' || hasToken),
  );
  return found ? { provider: found.provider, switch: found.name } : { provider: 'anthropic' };
}

/** Switches that are on and that a newer client may obey, while we would not notice. */
export function unknownSwitches(env: Env): string[] {
  return Object.keys(env).filter(
    (name) =>
      /^CLAUDE_CODE_USE_\w+$/.test(name) && isOn(env[name]) && !SWITCHES.includes(name) && !OTHER_SWITCHES.test(name),
  );
}

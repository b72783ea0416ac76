/** Each provider is a path prefix on the one loopback server: its base URL's variable, and what its ids carry. */
export const STAND_INS = {
  anthropic: { variable: 'ANTHROPIC_BASE_URL', infix: '' },
  bedrock: { variable: 'ANTHROPIC_BEDROCK_BASE_URL', infix: 'bdrk_' },
  mantle: { variable: 'ANTHROPIC_BEDROCK_MANTLE_BASE_URL', infix: 'bdrk_' },
  vertex: { variable: 'ANTHROPIC_VERTEX_BASE_URL', infix: 'vrtx_' },
  foundry: { variable: 'ANTHROPIC_FOUNDRY_BASE_URL', infix: '' },
  'anthropic-aws': { variable: 'ANTHROPIC_AWS_BASE_URL', infix: '' },
  'anthropic-google-cloud': { variable: 'ANTHROPIC_GOOGLE_CLOUD_BASE_URL', infix: '' },
} as const;

/** Where a request was going. `sink` is every other host, reached through the proxy. */
export type Side = keyof typeof STAND_INS | 'sink';

export const API_KEY = 'sk-ant-made-up-for-the-loopback-stand-in';

/** The side of a request for this path on the loopback server. */
export function sideOf(path: string): Side {
  const prefix = path.split(/[/?]/)[1] ?? '';
  return Object.hasOwn(STAND_INS, prefix) ? (prefix as Side) : 'sink';
}

/** Points every provider and the proxy at `origin`, with made-up credentials. It switches no provider on. */
export function environmentFor(origin: string, authorityFile: string): Record<string, string> {
  return {
    ...Object.fromEntries(Object.entries(STAND_INS).map(([name, { variable }]) => [variable, `${origin}/${name}`])),
    ANTHROPIC_API_KEY: API_KEY,
    AWS_REGION: 'us-east-1',
    AWS_EC2_METADATA_DISABLED: 'true',
    ANTHROPIC_VERTEX_PROJECT_ID: 'made-up',
    CLOUD_ML_REGION: 'us-east5',
    ANTHROPIC_AWS_WORKSPACE_ID: 'made-up',
    ANTHROPIC_GOOGLE_CLOUD_PROJECT: 'made-up',
    ANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID: 'made-up',
    CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1',
    CLAUDE_CODE_SKIP_MANTLE_AUTH: '1',
    CLAUDE_CODE_SKIP_VERTEX_AUTH: '1',
    CLAUDE_CODE_SKIP_FOUNDRY_AUTH: '1',
    CLAUDE_CODE_SKIP_ANTHROPIC_AWS_AUTH: '1',
    CLAUDE_CODE_SKIP_ANTHROPIC_GOOGLE_CLOUD_AUTH: '1',
    HTTPS_PROXY: origin,
    NO_PROXY: '127.0.0.1',
    NODE_EXTRA_CA_CERTS: authorityFile,
  };
}

import type { Env } from '../../policy/provider.js';
import type { ClientApi } from './client-api.js';

export async function readClientEnv($: ClientApi): Promise<Env> {
  const reads = {
    HOME: $.env.get('HOME'),
    USERPROFILE: $.env.get('USERPROFILE'),
    CLAUDE_CONFIG_DIR: $.env.get('CLAUDE_CONFIG_DIR'),
    COFFERDAM_HOME: $.env.get('COFFERDAM_HOME'),
    COFFERDAM_RUN: $.env.get('COFFERDAM_RUN'),
    CLAUDE_CODE_USE_GATEWAY: $.env.get('CLAUDE_CODE_USE_GATEWAY'),
    CLAUDE_CODE_USE_BEDROCK: $.env.get('CLAUDE_CODE_USE_BEDROCK'),
    CLAUDE_CODE_USE_FOUNDRY: $.env.get('CLAUDE_CODE_USE_FOUNDRY'),
    CLAUDE_CODE_USE_ANTHROPIC_AWS: $.env.get('CLAUDE_CODE_USE_ANTHROPIC_AWS'),
    CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: $.env.get('CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD'),
    CLAUDE_CODE_USE_MANTLE: $.env.get('CLAUDE_CODE_USE_MANTLE'),
    CLAUDE_CODE_USE_VERTEX: $.env.get('CLAUDE_CODE_USE_VERTEX'),
    CLAUDE_CODE_GATEWAY_TOKEN_FILE_DESCRIPTOR: $.env.get('CLAUDE_CODE_GATEWAY_TOKEN_FILE_DESCRIPTOR'),
    CLAUDE_CODE_HOST_CREDS_FILE: $.env.get('CLAUDE_CODE_HOST_CREDS_FILE'),
    AWS_PROFILE: $.env.get('AWS_PROFILE'),
    AWS_REGION: $.env.get('AWS_REGION'),
    AWS_DEFAULT_REGION: $.env.get('AWS_DEFAULT_REGION'),
    AWS_CONFIG_FILE: $.env.get('AWS_CONFIG_FILE'),
    AWS_SHARED_CREDENTIALS_FILE: $.env.get('AWS_SHARED_CREDENTIALS_FILE'),
    CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: $.env.get('CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST'),
    ANTHROPIC_API_KEY: $.env.get('ANTHROPIC_API_KEY'),
    CLOUD_ML_REGION: $.env.get('CLOUD_ML_REGION'),
    ANTHROPIC_VERTEX_PROJECT_ID: $.env.get('ANTHROPIC_VERTEX_PROJECT_ID'),
    ANTHROPIC_FOUNDRY_RESOURCE: $.env.get('ANTHROPIC_FOUNDRY_RESOURCE'),
    ANTHROPIC_AWS_WORKSPACE_ID: $.env.get('ANTHROPIC_AWS_WORKSPACE_ID'),
    ANTHROPIC_GOOGLE_CLOUD_PROJECT: $.env.get('ANTHROPIC_GOOGLE_CLOUD_PROJECT'),
    ANTHROPIC_BASE_URL: $.env.get('ANTHROPIC_BASE_URL'),
    ANTHROPIC_BEDROCK_BASE_URL: $.env.get('ANTHROPIC_BEDROCK_BASE_URL'),
    ANTHROPIC_BEDROCK_MANTLE_BASE_URL: $.env.get('ANTHROPIC_BEDROCK_MANTLE_BASE_URL'),
    ANTHROPIC_VERTEX_BASE_URL: $.env.get('ANTHROPIC_VERTEX_BASE_URL'),
    ANTHROPIC_FOUNDRY_BASE_URL: $.env.get('ANTHROPIC_FOUNDRY_BASE_URL'),
    ANTHROPIC_AWS_BASE_URL: $.env.get('ANTHROPIC_AWS_BASE_URL'),
    ANTHROPIC_GOOGLE_CLOUD_BASE_URL: $.env.get('ANTHROPIC_GOOGLE_CLOUD_BASE_URL'),
    // Only whether these are set matters, so the secrets themselves go no further.
    ANTHROPIC_AUTH_TOKEN: $.env.get('ANTHROPIC_AUTH_TOKEN').then((token) => token && 'set'),
    AWS_BEARER_TOKEN_BEDROCK: $.env.get('AWS_BEARER_TOKEN_BEDROCK').then((token) => token && 'set'),
    AWS_ACCESS_KEY_ID: $.env.get('AWS_ACCESS_KEY_ID').then((key) => key && 'set'),
  };
  const values = await Promise.all(Object.values(reads));
  return Object.fromEntries(Object.keys(reads).map((name, index) => [name, values[index]]));
}

export async function writeBaseUrls($: ClientApi, urls: Env): Promise<void> {
  await Promise.all([
    $.env.set('ANTHROPIC_BASE_URL', urls.ANTHROPIC_BASE_URL),
    $.env.set('ANTHROPIC_BEDROCK_BASE_URL', urls.ANTHROPIC_BEDROCK_BASE_URL),
    $.env.set('ANTHROPIC_BEDROCK_MANTLE_BASE_URL', urls.ANTHROPIC_BEDROCK_MANTLE_BASE_URL),
    $.env.set('ANTHROPIC_VERTEX_BASE_URL', urls.ANTHROPIC_VERTEX_BASE_URL),
    $.env.set('ANTHROPIC_FOUNDRY_BASE_URL', urls.ANTHROPIC_FOUNDRY_BASE_URL),
    $.env.set('ANTHROPIC_AWS_BASE_URL', urls.ANTHROPIC_AWS_BASE_URL),
    $.env.set('ANTHROPIC_GOOGLE_CLOUD_BASE_URL', urls.ANTHROPIC_GOOGLE_CLOUD_BASE_URL),
  ]);
}

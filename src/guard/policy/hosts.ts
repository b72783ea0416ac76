// The hosts that a boundary's session may reach: its provider's, and those that the boundary lists.
import type { Boundary } from './config.js';
import { type Env, isOn, type Provider } from './provider.js';

/** The other end of a connection. */
export interface Endpoint {
  host: string;
  port: number;
}

/** What decides a provider's hosts. */
export interface ProviderSettings {
  /** The variables that the session was started with, and the region of its AWS profile where they name none. */
  env: Env;
  /** `sso_region` of the AWS profile, which only a caller with a file system can read. */
  ssoRegion?: string | undefined;
}

/** With no port, `host` is allowed on all. */
export interface AllowedHost {
  host: string;
  port?: number;
  /** It stands for every name below `host`, and not for `host` itself. */
  subdomains?: boolean;
}

const HTTPS_PORT = 443;
const GOOGLE_LOGIN = 'oauth2.googleapis.com';

/** Letter case, the dot that ends a full name and the brackets round an IPv6 address change nothing. */
function plainHost(host: string): string {
  return host.toLowerCase().replace(/^\[|\]$|\.$/g, '');
}

/** As a URL writes it. */
export function authorityOf({ host, port }: Endpoint): string {
  return `${host.includes(':') && !host.startsWith('[') ? `[${host}]` : host}:${port}`;
}

/** True for the usual names of this machine. */
export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1)$/.test(plainHost(host));
}

function https(...hosts: (string | undefined)[]): AllowedHost[] {
  return hosts.flatMap((host) => (host ? [{ host, port: HTTPS_PORT }] : []));
}

/** A base URL takes the place of the provider's usual host. One that is no URL allows neither. */
function baseUrlOr(baseUrl: string | undefined, usual?: string): AllowedHost[] {
  if (!baseUrl) return https(usual);
  if (!URL.canParse(baseUrl)) return [];
  const { hostname, port, protocol } = new URL(baseUrl);
  const usualPort = protocol === 'http:' ? 80 : HTTPS_PORT;
  return [{ host: hostname, port: port ? Number(port) : usualPort }];
}

const awsRegion = (env: Env): string => env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1';

function awsLogin({ env, ssoRegion }: ProviderSettings): AllowedHost[] {
  const sso = ssoRegion ? [`portal.sso.${ssoRegion}.amazonaws.com`, `oidc.${ssoRegion}.amazonaws.com`] : [];
  return https(`sts.${awsRegion(env)}.amazonaws.com`, ...sso);
}

function bedrockHosts(settings: ProviderSettings): AllowedHost[] {
  const { env } = settings;
  const region = awsRegion(env);
  const mantle = baseUrlOr(env.ANTHROPIC_BEDROCK_MANTLE_BASE_URL, `bedrock-mantle.${region}.api.aws`);
  return [
    ...baseUrlOr(env.ANTHROPIC_BEDROCK_BASE_URL, `bedrock-runtime.${region}.amazonaws.com`),
    ...(isOn(env.CLAUDE_CODE_USE_MANTLE) ? mantle : []),
    // The client lists the account's models there when it starts.
    ...https(`bedrock.${region}.amazonaws.com`),
    ...awsLogin(settings),
  ];
}

function vertexHost(region: string): string {
  if (region === 'global') return 'aiplatform.googleapis.com';
  if (region === 'us' || region === 'eu') return `aiplatform.${region}.rep.googleapis.com`;
  return `${region}-aiplatform.googleapis.com`;
}

/** A variable such as VERTEX_REGION_CLAUDE_HAIKU_4_5 sends one model to another region. */
function regionsOfModels(env: Env): string[] {
  return Object.entries(env).flatMap(([name, region]) => (name.startsWith('VERTEX_REGION_') && region ? [region] : []));
}

const PROVIDER_HOSTS: Readonly<Record<Provider, (settings: ProviderSettings, boundary: Boundary) => AllowedHost[]>> = {
  // The Anthropic API itself is a host only of a boundary that is known by its key.
  anthropic: ({ env }, { apiKeyHashes }) =>
    baseUrlOr(env.ANTHROPIC_BASE_URL, apiKeyHashes?.length ? 'api.anthropic.com' : undefined),
  gateway: ({ env }) => baseUrlOr(env.ANTHROPIC_BASE_URL),
  bedrock: bedrockHosts,
  vertex: ({ env }) => [
    ...baseUrlOr(env.ANTHROPIC_VERTEX_BASE_URL, vertexHost(env.CLOUD_ML_REGION || 'us-east5')),
    ...(env.ANTHROPIC_VERTEX_BASE_URL ? [] : https(...regionsOfModels(env).map(vertexHost))),
    ...https(GOOGLE_LOGIN),
  ],
  foundry: ({ env }) => {
    const resource = env.ANTHROPIC_FOUNDRY_RESOURCE;
    return [
      ...baseUrlOr(env.ANTHROPIC_FOUNDRY_BASE_URL, resource && `${resource}.services.ai.azure.com`),
      ...https('login.microsoftonline.com'),
    ];
  },
  'anthropic-aws': (settings) => [
    ...baseUrlOr(settings.env.ANTHROPIC_AWS_BASE_URL, `aws-external-anthropic.${awsRegion(settings.env)}.api.aws`),
    ...awsLogin(settings),
  ],
  'anthropic-google-cloud': ({ env }) => [
    ...baseUrlOr(env.ANTHROPIC_GOOGLE_CLOUD_BASE_URL, 'claude.googleapis.com'),
    ...https(GOOGLE_LOGIN),
  ],
};

/** Reads `github.com`, `github.com:22`, `*.example.com` or `[::1]:8080`. Any other text allows nothing. */
export function listedHost(entry: string): AllowedHost[] {
  const [, wildcard, host, port] = /^(\*\.)?([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i.exec(entry.trim()) ?? [];
  if (!host || (port && (Number(port) < 1 || Number(port) > 65_535))) return [];
  return [{ host, ...(port && { port: Number(port) }), ...(wildcard && { subdomains: true }) }];
}

export function allowedHosts(boundary: Boundary, settings: ProviderSettings): AllowedHost[] {
  // The boundary's own variables win, so that nothing a session inherited can move it to another host.
  const env = { ...settings.env, ...boundary.env };
  const listed = (boundary.hosts ?? []).flatMap(listedHost);
  return [...PROVIDER_HOSTS[boundary.provider]({ ...settings, env }, boundary), ...listed];
}

export function hostMatches(allowed: AllowedHost, endpoint: Endpoint): boolean {
  if (allowed.port !== undefined && allowed.port !== endpoint.port) return false;
  const host = plainHost(endpoint.host);
  return allowed.subdomains ? host.endsWith(`.${plainHost(allowed.host)}`) : host === plainHost(allowed.host);
}

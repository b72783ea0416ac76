import { basename } from 'node:path';
import { CofferdamError } from '../../../base/errors.js';
import type { NotTested } from '../../../evidence/record.js';
import { whyNotSendable } from '../http/sendable.js';
import { allSteps } from '../http/surface-config.js';
import { configuredSecrets, withoutCredentials } from '../http/target.js';
import type { Answer, Surface } from '../surface.js';
import type { Target, TargetInfo } from '../target.js';
import { membersOf, namesTenant, placeholdersIn } from '../template.js';
import { Clients } from './clients.js';
import { asHttpConfig, callsOf, type McpConfig } from './config.js';
import { mcpSurface, type Server } from './surfaces.js';
import { type Offer, readOffer } from './tools.js';

const MAX_NAMED_TOOLS = 20;
/** A stdio server has one client, so two processes are two users even if nothing tells them apart. */
const PROCESS_TENANTS = ['first-client', 'second-client'];

function listed(names: string[]): string {
  return `${names.slice(0, MAX_NAMED_TOOLS).join(', ')}${names.length > MAX_NAMED_TOOLS ? ' and more' : ''}`;
}

/** A mistyped tool gives a tool error, which would read as a refusal. Returns the tools that the config leaves out. */
function checkTools({ surfaces }: McpConfig, { tools }: Offer): string[] {
  const offered = tools.map(({ name }) => name);
  const unused = new Set(offered);
  for (const [name, surface] of Object.entries(surfaces)) {
    for (const [key, { tool }] of callsOf(surface)) {
      if (tool === undefined) continue;
      unused.delete(tool);
      if (offered.includes(tool)) continue;
      const hint = offered.length > 0 ? `It has ${listed(offered)}.` : 'It lists no tools.';
      throw new CofferdamError(`target.surfaces.${name}.${key}: the server has no tool named ${tool}.`, hint);
    }
  }
  return [...unused];
}

function gapsOf({ url }: McpConfig, offer: Offer, unusedTools: string[]): NotTested[] {
  const gaps = [
    unusedTools.length > 0 && { what: `the tools ${listed(unusedTools)}`, why: 'No surface names them.' },
    !offer.hasResources && { what: 'resources', why: 'The server offers none.' },
    url !== undefined && !offer.hasSessions && { what: 'a borrowed session', why: 'The server gives no session ids.' },
    url !== undefined && {
      what: 'notifications outside a call, and resumed streams',
      why: 'The check opens no stream of its own.',
    },
  ];
  return gaps.filter((gap) => gap !== false);
}

function tenancyOf(config: McpConfig): Pick<TargetInfo, 'tenants' | 'tenantIds'> {
  const { tenants, ...templates } = config;
  const told = namesTenant(templates) || placeholdersIn(templates).some((name) => name.startsWith('item.owner'));
  if (!told && !config.run) return { tenants: false };
  const tenantIds = tenants ? Object.keys(tenants) : told ? undefined : PROCESS_TENANTS;
  return { tenants: true, ...(tenantIds && { tenantIds }) };
}

/**
 * Calls are made one at a time, except by the look that tests a race. So a server that misroutes answers does not
 * stall the other looks, or get their advice.
 */
function oneAtATime(): Server['alone'] {
  let last: Promise<unknown> = Promise.resolve();
  return (work): Promise<Answer> => {
    const answer = last.then(work);
    last = answer.catch(() => {});
    return answer;
  };
}

export function mcpTarget(config: McpConfig): Target {
  const { url, run = [] } = config;
  const asHttp = asHttpConfig(config);
  /** It grows with each login. */
  const secrets = configuredSecrets(asHttp);
  const clients = new Clients(config, (secret) => secrets.push(secret));
  const surfaces: Record<string, Surface> = {};
  const describe = async (signal: AbortSignal): Promise<TargetInfo> => {
    const offer = await readOffer(config, clients, signal);
    const notTested = gapsOf(config, offer, checkTools(config, offer));
    const server = { config, clients, offer, alone: oneAtATime() };
    const strangers = url !== undefined && clients.callers.hasStrangers(allSteps(asHttp.surfaces));
    for (const [name, surface] of Object.entries(config.surfaces)) {
      surfaces[name] = { ...mcpSurface(name, surface, server), strangers };
    }
    return {
      subject: { type: 'mcp', ...(url ? { url: withoutCredentials(url) } : { program: basename(run[0] ?? '') }) },
      chat: false,
      tools: 'none',
      ...tenancyOf(config),
      memberOf: membersOf(config.tenants),
      whyNotSendable: (tenant) =>
        !url && tenant.includes('\0') ? 'a process is given no NUL' : whyNotSendable(asHttp, tenant),
      secrets,
      notTested,
    };
  };
  return {
    describe: (signal) => describe(signal).catch((error) => clients.close().then(() => Promise.reject(error))),
    surfaces,
    open: () => Promise.reject(new Error('an MCP server holds no conversation')),
    finish: () => clients.close().then(() => []),
  };
}

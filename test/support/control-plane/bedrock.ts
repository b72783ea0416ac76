// Where Bedrock's Managed Agents differ from the Anthropic API's, after the SDK's types.
import type { BetaManagedAgentsSession } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import type { MiddlewareHandler } from 'hono';
import { refuse } from '../../../src/demo/control-plane/wire.js';

export const BEDROCK_REGION = 'eu-west-1';
export const SANDBOX_ARN = `arn:aws:bedrock-agentcore:${BEDROCK_REGION}:000000000000:runtime/tools`;

/** Made-up credentials, and no search for others. */
export const AWS_ENV = {
  AWS_ACCESS_KEY_ID: 'MADEUPACCESSKEY',
  AWS_SECRET_ACCESS_KEY: 'made-up-aws-secret',
  AWS_EC2_METADATA_DISABLED: 'true',
};

const SIGNED = new RegExp(
  `^AWS4-HMAC-SHA256 Credential=${AWS_ENV.AWS_ACCESS_KEY_ID}/\\d{8}/${BEDROCK_REGION}/bedrock/aws4_request,`,
);

/** It reads the signature's key and scope, and does not compute it. There are no environments and no vaults. */
export function bedrockScopeOf(authorization: string): string[] {
  if (!SIGNED.test(authorization)) refuse(403, 'The security token included in the request is invalid.');
  return ['/v1/agents', '/v1/sessions', '/v1/memory_stores'];
}

/** The list has no metadata, and no environment. */
export const abridgeSessions: MiddlewareHandler = async (context, next) => {
  await next();
  if (!context.res.ok) return;
  const page = await context.res.json();
  const data = page.data.map(({ type, id, agent, title, status, created_at }: BetaManagedAgentsSession) => {
    return { type, id, agent: { id: agent.id, version: agent.version }, title, status, created_at };
  });
  context.res = Response.json({ ...page, data });
};

/** A memory store is not mounted, and a session has the role that it was created with. */
export function onBedrock(session: BetaManagedAgentsSession, params: object): BetaManagedAgentsSession {
  if ('vault_ids' in params) refuse(400, 'vault_ids: Extra inputs are not permitted');
  const resources = session.resources.map((resource) => ({ ...resource, mount_path: undefined }));
  return {
    ...session,
    resources,
    ...('execution_identity' in params && { execution_identity: params.execution_identity }),
  };
}

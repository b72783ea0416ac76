// Which provider made a row, as far as its ids tell.
import type { Provider } from '../policy/provider.js';

export interface RowIds {
  messageId?: string | undefined;
  toolIds?: readonly string[];
  requestId?: string | undefined;
  requestedModel?: string | undefined;
}

export interface RowEvidence {
  provider: Provider;
  /** A gateway can pass on, strip or mint ids, so even `certain` means only that the provider's own prefix is there. */
  certainty: 'certain' | 'likely';
}

const BEDROCK_ID = /^(msg|toolu|req)_bdrk_/;
const VERTEX_ID = /^(msg|toolu|req)_vrtx_/;
const BEDROCK_MODEL = /^(arn:aws[\w-]*:bedrock:|([a-z-]+\.)?anthropic\.claude)/;

/** An audit asks this of every row, so it builds no list. */
function anyIs(shape: RegExp, { messageId, requestId, toolIds = [] }: RowIds): boolean {
  if ((messageId && shape.test(messageId)) || (requestId && shape.test(requestId))) return true;
  for (const id of toolIds) if (shape.test(id)) return true;
  return false;
}

export function evidenceIn(ids: RowIds): RowEvidence | undefined {
  if (anyIs(BEDROCK_ID, ids)) return { provider: 'bedrock', certainty: 'certain' };
  if (anyIs(VERTEX_ID, ids)) return { provider: 'vertex', certainty: 'certain' };
  const { messageId, requestId, requestedModel } = ids;
  if (requestedModel && BEDROCK_MODEL.test(requestedModel)) return { provider: 'bedrock', certainty: 'likely' };
  if (!messageId?.startsWith('msg_01')) return undefined;
  // Foundry and some gateways give replies this prefix too.
  return { provider: 'anthropic', certainty: requestId?.startsWith('req_01') ? 'certain' : 'likely' };
}

/** A request that failed has no message id, so its request id alone must tell. */
export function providerOfFailure(requestId: string | undefined): Provider | undefined {
  return requestId?.startsWith('req_01') ? 'anthropic' : evidenceIn({ requestId })?.provider;
}

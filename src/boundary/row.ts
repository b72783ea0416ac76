// What one row of a transcript tells about where it was made.
import { CofferdamError } from '../base/errors.js';
import { isObject } from '../base/json.js';
import { isLabel, type Label } from './label.js';
import { isProvider, type Provider } from './provider.js';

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

/** What the in-process hooks keep inside a conversation. The client writes it as a row at the end of a turn. */
export interface Stamp {
  v: 1;
  /** Every boundary that the conversation has been in. */
  labels: Label[];
  /** Where its latest turn ran. */
  turn: { provider: Provider; label?: Label };
  /** Turns that began up to this time are accounted for in `labels`, whatever ids their rows carry. */
  seenUntil: string;
}

/** Throws for a value that is damaged or from a newer release, since it may hold a label that we cannot read. */
export function readStamp(value: unknown): Stamp {
  if (isObject(value) && typeof value.v === 'number' && value.v > 1) {
    throw new CofferdamError('A newer Cofferdam labelled this conversation.', 'Upgrade Cofferdam to continue it.');
  }
  const { v, labels, turn, seenUntil } = isObject(value) ? value : {};
  const labelled = v === 1 && Array.isArray(labels) && labels.every(isLabel);
  if (labelled && isObject(turn) && isProvider(turn.provider) && typeof seenUntil === 'string') {
    return {
      v,
      labels,
      turn: { provider: turn.provider, ...(isLabel(turn.label) && { label: turn.label }) },
      seenUntil,
    };
  }
  throw new CofferdamError(
    'The label inside this conversation is damaged.',
    'Restore its transcript, or start a new one.',
  );
}

/** The stamp in a parsed row, if it is one of ours. Throws like `readStamp`. */
export function stampIn(row: unknown): Stamp | undefined {
  const kept = isObject(row) && isObject(row.pluginRow) && row.pluginRow.plugin === 'cofferdam' && row.pluginRow.data;
  return isObject(kept) && kept.key === 'label' && 'value' in kept ? readStamp(kept.value) : undefined;
}

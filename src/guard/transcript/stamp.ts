// The label that the guard writes into a conversation itself, so that it travels with every copy and fork.
import { CofferdamError } from '../../base/errors.js';
import { isObject } from '../../base/json.js';
import { isLabel, type Label } from '../policy/label.js';
import { isProvider, type Provider } from '../policy/provider.js';

/** What the in-process hooks keep inside a conversation. The client writes it as a row at the end of a turn. */
export interface Stamp {
  v: 1;
  /** Every boundary that the conversation has been in. */
  labels: Label[];
  /** Where its latest turn ran. */
  turn: { provider: Provider; label?: Label; endpoints?: readonly string[]; sealed?: true };
  /** Hashes of where its open turns went, by which a boundary that is named later claims it. */
  endpoints?: readonly string[];
  /** Turns that began up to this time are accounted for in `labels`, whatever ids their rows carry. */
  seenUntil: string;
}

function endpointsIn(holder: unknown): { endpoints?: string[] } {
  const listed = isObject(holder) ? holder.endpoints : undefined;
  return Array.isArray(listed) ? { endpoints: listed.filter((each) => typeof each === 'string') } : {};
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
      turn: {
        provider: turn.provider,
        ...(isLabel(turn.label) && { label: turn.label }),
        ...endpointsIn(turn),
        ...(turn.sealed === true && { sealed: true }),
      },
      ...endpointsIn(value),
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

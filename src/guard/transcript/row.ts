/** The few fields of a transcript row that tell where it was processed. Only `record` holds conversation text. */
export interface Row {
  /** Counted from 1. Joined records share a line. */
  line: number;
  /** The record was cut off, or was recovered from a line on which another one was. Any value may be cut short. */
  damaged: boolean;
  type: string | undefined;
  subtype: string | undefined;
  sessionId: string | undefined;
  uuid: string | undefined;
  /** `parentUuid`, or across a compaction `logicalParentUuid`. */
  parentUuid: string | undefined;
  /** `forkedFrom.sessionId`. */
  forkedFrom: string | undefined;
  timestamp: string | undefined;
  /** The user's own words, which start a turn: no tool result, summary, note of the client's or subagent's task. */
  prompt: boolean;
  /** `message.id`. */
  messageId: string | undefined;
  /** `message.model`, or of an `api-request` row `params.model`. */
  model: string | undefined;
  /** The client's notice that a request failed. */
  failed: boolean;
  /** `id` and `tool_use_id` of the blocks in `message.content`. */
  toolIds: string[];
  requestId: string | undefined;
  requestedModel: string | undefined;
  /** Of an `api-request-route` row: where the client says that the next requests go, and how they are signed. */
  provider: string | undefined;
  credential: string | undefined;
  /** The name of the conversation's plan file. */
  slug: string | undefined;
  /** The whole record, parsed, where it is a small bookkeeping row (no `message`) that names Cofferdam. */
  ours: unknown;
  /** The whole record of a message or an attachment, for a reader that asked for it. */
  record?: unknown;
}

export function emptyRow(line: number, damaged: boolean): Row {
  return {
    line,
    damaged,
    type: undefined,
    subtype: undefined,
    sessionId: undefined,
    uuid: undefined,
    parentUuid: undefined,
    forkedFrom: undefined,
    timestamp: undefined,
    prompt: false,
    messageId: undefined,
    model: undefined,
    failed: false,
    toolIds: [],
    requestId: undefined,
    requestedModel: undefined,
    provider: undefined,
    credential: undefined,
    slug: undefined,
    ours: undefined,
  };
}

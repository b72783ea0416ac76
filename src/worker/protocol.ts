// What the supervisor and a session's program say to each other.
//   1. The program sends one IPC message, with the relay's listening socket, and the supervisor closes that channel.
//   2. The supervisor writes a `SessionJob` as one line of JSON on stdin, then a `StopOrder` a line.
//      End of input means "exit".
//   3. The program writes reports on stdout. The agent can forge them, so they hold only words from this file.

export interface SessionJob {
  baseUrl: string;
  environmentId: string;
  workId: string;
  sessionId: string;
  /** The work item's own secret, or else a pass to the supervisor's key proxy, which then stands behind the relay. */
  credential: { secret: string } | { pass: string };
  maxIdleMs: number;
  env: Record<string, string>;
  workdir: string;
  /** Folders beside the workdir that the file tools may reach. */
  roots: string[];
  /** The file that lists the tool calls which the session has started. */
  journal: string;
}

export const RESOURCES = ['memory', 'processes', 'disk', 'inodes'] as const;
export type Resource = (typeof RESOURCES)[number];

/**
 * `drain`: give the claim back once the turn is over. `stop`: give it back now. A resource: the session is over its
 * limit on that, so end the agent's processes first.
 */
export type StopOrder = 'drain' | 'stop' | Resource;

const TOPICS = ['memory', 'skill', 'lease', 'events', 'other'] as const;

/** A failure with its content left out. `status` is the HTTP status, if there was one. */
export interface SdkFailure {
  topic: (typeof TOPICS)[number];
  status?: number;
}

export type SessionReport =
  /** The session is archived, terminated or deleted. */
  | { kind: 'ended' }
  /** The SDK's worker has returned, so it has stopped the work item or lost it to another worker. */
  | { kind: 'released' }
  /** The service has stopped the work item, or may have given it to another worker. */
  | { kind: 'lease_lost' }
  /** A tool call that an earlier claim started was answered with an error. */
  | { kind: 'call_not_repeated' }
  | { kind: 'warning' | 'failed'; failure: SdkFailure };

export function formatReport(report: SessionReport): string {
  if (!('failure' in report)) return report.kind;
  return [report.kind, report.failure.topic, report.failure.status].join(' ').trim();
}

export function parseReport(line: string): SessionReport | undefined {
  const plain = (['ended', 'released', 'lease_lost', 'call_not_repeated'] as const).find((known) => known === line);
  if (plain) return { kind: plain };
  const [, kind, word, status] = /^(warning|failed) (\w+)(?: ([45]\d\d))?$/.exec(line) ?? [];
  const topic = TOPICS.find((known) => known === word);
  if (!topic) return undefined;
  const failure = { topic, ...(status ? { status: Number(status) } : {}) };
  return { kind: kind === 'failed' ? 'failed' : 'warning', failure };
}

const TOPIC_WORDS: [SdkFailure['topic'], RegExp][] = [
  ['memory', /memor|delete cap/],
  ['skill', /skill/],
  ['lease', /lease|heartbeat|^stop failed/],
  ['events', /reading the session|tool result/],
];

/** Sorts one of the SDK's log lines or errors, which can quote file names and response bodies. */
export function sdkFailureOf(message: string, error: unknown): SdkFailure {
  const topic = TOPIC_WORDS.find(([, words]) => words.test(message))?.[0] ?? 'other';
  const status = /^\w*Error: ([45]\d\d)\b/.exec(String(error))?.[1];
  return { topic, ...(status ? { status: Number(status) } : {}) };
}

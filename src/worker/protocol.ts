// What the supervisor and a session's program say to each other.
//   1. The program sends one IPC message, with the relay's listening socket, and the supervisor closes that channel.
//   2. The supervisor writes a `Job` as one line of JSON on stdin, then an `Order` a line. End of input means "exit".
//   3. The program writes reports on stdout. The agent can forge them, so they hold only words from this file.

export interface Job {
  baseUrl: string;
  environmentId: string;
  workId: string;
  sessionId: string;
  /** The work item's own secret. */
  secret: string;
  maxIdleMs: number;
  env: Record<string, string>;
  workdir: string;
  /** Folders beside the workdir that the file tools may reach. */
  roots: string[];
}

/** `drain`: give the claim back once the turn is over. `stop`: give it back now. */
export type Order = 'drain' | 'stop';

const TOPICS = ['memory', 'skill', 'lease', 'events', 'other'] as const;

/** A failure with its content left out. `status` is the HTTP status, if there was one. */
export interface Trouble {
  topic: (typeof TOPICS)[number];
  status?: number;
}

export type Report =
  /** The session is archived, terminated or deleted. */
  | { kind: 'ended' }
  /** The SDK's worker has returned, so it has stopped the work item or lost it to another worker. */
  | { kind: 'released' }
  | { kind: 'warning' | 'failed'; trouble: Trouble };

export function formatReport(report: Report): string {
  if (!('trouble' in report)) return report.kind;
  return [report.kind, report.trouble.topic, report.trouble.status].join(' ').trim();
}

export function parseReport(line: string): Report | undefined {
  if (line === 'ended' || line === 'released') return { kind: line };
  const [, kind, word, status] = /^(warning|failed) (\w+)(?: ([45]\d\d))?$/.exec(line) ?? [];
  const topic = TOPICS.find((known) => known === word);
  if (!topic) return undefined;
  const trouble = { topic, ...(status ? { status: Number(status) } : {}) };
  return { kind: kind === 'failed' ? 'failed' : 'warning', trouble };
}

const TOPIC_WORDS: [Trouble['topic'], RegExp][] = [
  ['memory', /memor|delete cap/],
  ['skill', /skill/],
  ['lease', /lease|heartbeat|^stop failed/],
  ['events', /reading the session|tool result/],
];

/** Sorts one of the SDK's log lines or errors, which can quote file names and response bodies. */
export function troubleOf(message: string, error: unknown): Trouble {
  const topic = TOPIC_WORDS.find(([, words]) => words.test(message))?.[0] ?? 'other';
  const status = /^\w*Error: ([45]\d\d)\b/.exec(String(error))?.[1];
  return { topic, ...(status ? { status: Number(status) } : {}) };
}

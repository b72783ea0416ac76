// Health and Prometheus metrics. The counters are drawn from the log's events, so they cannot disagree with it.
// Nothing here names a session.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CofferdamError, codeOf } from '../base/errors.js';
import type { LogFields, WorkerLog } from './log.js';

export interface ListenAddress {
  host: string;
  port: number;
}

export type Health = 'ok' | 'starting' | 'control_plane_error' | 'not_claiming' | 'draining';

export interface WorkerState {
  health: Health;
  /** Slots in use. */
  sessions: number;
  slots: number;
}

/** For each event that is counted: the metric, what it means, and the field that is its label. */
const COUNTERS: Record<string, [name: string, help: string, label?: string]> = {
  session_started: ['sessions_started_total', 'Sandboxes started for a session.'],
  session_finished: ['sessions_finished_total', 'Claims that are over.', 'outcome'],
  over_limit: ['over_limit_total', 'Sessions stopped for passing a limit.', 'resource'],
  claim_lost: ['claims_lost_total', 'Claims found of a worker that had died.'],
  control_plane_error: ['control_plane_errors_total', "The supervisor's requests that failed.", 'call'],
  wiped: ['wiped_total', 'Sessions whose files were wiped.', 'reason'],
  wipe_failed: ['wipe_failures_total', 'Wipes that failed.'],
};

export class Monitor {
  /** By event, then by the label as it is printed. */
  readonly #counts = new Map<string, Map<string, number>>();
  readonly #server = createServer();

  /** The same log, with its events counted. */
  counting(log: WorkerLog): WorkerLog {
    return (level, event, fields) => {
      this.#count(event, fields);
      log(level, event, fields);
    };
  }

  /** Returns the URL that it serves. */
  async listen({ host, port }: ListenAddress, state: () => WorkerState): Promise<string> {
    this.#server.on('request', (request, response) => {
      const [status, body] = this.#answer(request.url?.split('?')[0], state());
      response.writeHead(status, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(`${body}\n`);
    });
    // Whoever reaches the port must not be able to use up the supervisor's descriptors.
    this.#server.maxConnections = 64;
    await once(this.#server.listen(port, host), 'listening').catch((error: unknown) => {
      throw new CofferdamError(
        `Metrics cannot be served on port ${port} of ${host} (${codeOf(error)}).`,
        'Give --metrics-port a free port, on an address of this machine.',
      );
    });
    this.#server.on('error', () => {});
    return `http://${host.includes(':') ? `[${host}]` : host}:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  #answer(path: string | undefined, state: WorkerState): [status: number, body: string] {
    if (path === '/healthz') return [state.health === 'ok' ? 200 : 503, state.health];
    if (path === '/metrics') return [200, this.#metrics(state)];
    return [404, 'Ask for /healthz or /metrics.'];
  }

  #count(event: string, fields: LogFields = {}): void {
    if (!Object.hasOwn(COUNTERS, event)) return;
    const label = COUNTERS[event]?.[2];
    const printed = label ? `{${label}="${fields[label]}"}` : '';
    const counts = this.#counts.get(event) ?? new Map<string, number>();
    this.#counts.set(event, counts.set(printed, (counts.get(printed) ?? 0) + 1));
  }

  #metrics({ health, sessions, slots }: WorkerState): string {
    const gauge = (name: string, help: string, value: number): string[] => family(name, help, 'gauge', [['', value]]);
    return [
      ...gauge('healthy', 'Whether /healthz answers 200.', health === 'ok' ? 1 : 0),
      ...gauge('sessions', 'Slots in use.', sessions),
      ...gauge('slots', 'Sessions that can be served side by side.', slots),
      ...gauge('resident_memory_bytes', "The supervisor's memory.", process.memoryUsage.rss()),
      ...Object.entries(COUNTERS).flatMap(([event, [name, help, label]]) =>
        family(name, help, 'counter', [...(this.#counts.get(event) ?? new Map(label ? [] : [['', 0]]))]),
      ),
    ].join('\n');
  }
}

function family(name: string, help: string, type: string, samples: [label: string, value: number][]): string[] {
  const full = `cofferdam_worker_${name}`;
  const lines = samples.map(([label, value]) => `${full}${label} ${value}`);
  return [`# HELP ${full} ${help}`, `# TYPE ${full} ${type}`, ...lines];
}

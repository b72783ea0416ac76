import type { ChildProcess } from 'node:child_process';
import type { Server, Socket } from 'node:net';
import type { LimitWatch } from './limits/watch.js';
import { parseReport, type SessionJob, type SessionReport, type StopOrder } from './protocol.js';

/** Far more than the program writes. Past it, the writer is the agent. */
const MAX_REPORT_BYTES = 16_384;

/** A session's program that is ready for its job. */
export interface SessionProcess {
  /** Where the session's files are, as the program sees them. */
  readonly view: Pick<SessionJob, 'workdir' | 'roots' | 'journal'>;
  send(message: SessionJob | StopOrder): void;
  onReport(listener: (report: SessionReport) => void): void;
  readonly limits?: Pick<LimitWatch, 'start' | 'hasFilledDisk'> | undefined;
  kill(): void;
  /** Resolves when the program and all that it started are gone. */
  readonly gone: Promise<void>;
}

/**
 * Starts a session's program on the files in `sessionFolder`. With no folder it is a trial, and nothing is kept.
 * `proxy` takes the connections that would otherwise be relayed to the control plane.
 */
export type StartSandbox = (sessionFolder?: string, proxy?: (socket: Socket) => void) => Promise<SessionProcess>;

/** The supervisor's end of the protocol, on a child whose first four descriptors are three pipes and IPC. */
export class SessionPipes {
  readonly exited: Promise<void>;
  /** Resolves with the relay's socket, if there is one. Rejects with what the child said, if it ends first. */
  readonly ready: Promise<Server | undefined>;

  constructor(private readonly child: ChildProcess) {
    let complaint = '';
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      complaint = (complaint + text).slice(0, 500);
    });
    for (const stream of child.stdio ?? []) stream?.on('error', () => {});
    // Node emits no `close` for a child whose IPC channel the parent has closed.
    const outputs = [child.stdout, child.stderr].map((stream) => new Promise((end) => stream?.on('close', end)));
    this.exited = new Promise((resolve) => {
      child.on('exit', () => Promise.all(outputs).then(() => resolve()));
      child.on('error', (error) => {
        complaint ||= error.message;
        if (child.pid === undefined) resolve();
      });
    });
    this.ready = new Promise((resolve, reject) => {
      void this.exited.then(() => reject(new Error(complaint.trim() || 'the sandbox ended as it started')));
      // Node trusts what arrives over IPC, so the channel is closed before any of the agent's code runs.
      child.once('message', (_, server) => {
        child.once('disconnect', () => resolve(server as Server | undefined));
        setImmediate(() => child.connected && child.disconnect());
      });
    });
    // The caller may await it only later, and an unhandled rejection would end every session.
    this.ready.catch(() => {});
  }

  readonly send = (message: SessionJob | StopOrder): void => {
    this.child.stdin?.write(`${typeof message === 'string' ? message : JSON.stringify(message)}\n`);
  };

  /** Gives each distinct report once. */
  readonly onReport = (listener: (report: SessionReport) => void): void => {
    const seen = new Set<string>();
    let partial = '';
    let total = 0;
    // In latin1 a character is a byte, so the count is exact.
    this.child.stdout?.setEncoding('latin1').on('data', (text: string) => {
      total += text.length;
      if (total > MAX_REPORT_BYTES) {
        this.child.stdout?.destroy();
        return;
      }
      const lines = (partial + text).split('\n');
      partial = lines.pop() ?? '';
      for (const line of lines) {
        const report = seen.has(line) ? undefined : parseReport(line);
        seen.add(line);
        if (report) listener(report);
      }
    });
  };
}

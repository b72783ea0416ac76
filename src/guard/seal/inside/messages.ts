// What the launcher and its helper inside the seal tell each other, over Node's IPC channel.
import type { Endpoint } from '../../policy/hosts.js';
import type { Env } from '../../policy/provider.js';

export type ToInside =
  /** With no `doors`, the network is the machine's own. */
  | { kind: 'start'; line: readonly string[]; env: Env; doors: readonly Endpoint[] }
  /** Ends everything that runs inside. */
  | { kind: 'end' }
  /** Comes with a socket, to be joined to the server on that port. */
  | { kind: 'visitor'; port: number };

export type ToLauncher =
  /** Comes with the listener of `doors[index]`. */
  | { kind: 'door'; index: number }
  | { kind: 'started'; pid: number }
  | { kind: 'failed'; message: string; hint: string }
  /** The program has stopped or gone on. */
  | { kind: 'changed' }
  | { kind: 'listening'; ports: number[] }
  /** Bubblewrap gives one status for a death by signal N and for an exit with 128 + N. */
  | { kind: 'killed'; signal: NodeJS.Signals };

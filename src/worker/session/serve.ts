import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import Anthropic, { type ClientOptions } from '@anthropic-ai/sdk';
import { EnvironmentWorker, sessionsTokenFromSecret } from '@anthropic-ai/sdk/lib/environments/worker';
import { betaAgentToolset20260401, MARKER_PATH } from '@anthropic-ai/sdk/tools/agent-toolset/node';
import { messageOf } from '../../base/errors.js';
import { type Job, type Report, troubleOf } from '../protocol.js';
import { SessionWatch } from './watch.js';

export interface Supervision {
  relay: AddressInfo | undefined;
  report(news: Report): void;
  drain: AbortSignal;
  stop: AbortSignal;
}

/** `handleItem()` returns alike for a session that idled and one that ended. Only its log tells them apart. */
const ENDED = /^session terminated$|of a terminated session$/;

/** Serves one claimed work item with the SDK's worker and toolset. */
export async function serveJob(job: Job, { relay, report, drain, stop }: Supervision): Promise<void> {
  const client = new Anthropic({
    baseURL: job.baseUrl,
    apiKey: null,
    authToken: sessionsTokenFromSecret(job.secret),
    logger: reportingLogger(report),
    logLevel: 'info',
    fetch: await fetchThrough(relay, new URL(job.baseUrl)),
  });
  const watch = new SessionWatch(client, job.sessionId);
  const release = new AbortController();
  const giveBack = (): void => release.abort();
  whenAborted(stop, giveBack);
  whenAborted(drain, () => watch.untilTurnIsOver(release.signal).then(giveBack));
  void watch.staysUnused(job.maxIdleMs, release.signal).then((unused) => unused && giveBack());

  const { LD_LIBRARY_PATH: _forNodeOnly, ...inherited } = process.env;
  const worker = new EnvironmentWorker({
    client,
    workdir: job.workdir,
    maxIdleMs: job.maxIdleMs,
    tools: (context) => {
      context.allowedRoots = [...(context.allowedRoots ?? []), ...job.roots];
      context.env = { ...inherited, ...job.env };
      return betaAgentToolset20260401(context).map((tool) => watch.observe(tool));
    },
  });

  await removeStaleStores(job.workdir);
  try {
    const { workId, environmentId, sessionId, secret: workSecret } = job;
    await worker.handleItem({ workId, environmentId, sessionId, workSecret, signal: release.signal });
  } catch (error) {
    report({ kind: 'failed', trouble: troubleOf(messageOf(error), error) });
  }
  release.abort();
  report({ kind: 'released' });
}

/** Node's own `fetch` will do when the relay listens on the control plane's very address. */
async function fetchThrough(relay: AddressInfo | undefined, baseUrl: URL): Promise<typeof fetch> {
  if (!relay || baseUrl.host === `${relay.address}:${relay.port}`) return fetch;
  return (await import('./relay-fetch.js')).relayFetch(baseUrl, relay);
}

function whenAborted(signal: AbortSignal, act: () => void): void {
  if (signal.aborted) act();
  else signal.addEventListener('abort', act, { once: true });
}

function reportingLogger(report: Supervision['report']): ClientOptions['logger'] {
  const warn = (message: string, fields?: unknown): void =>
    report({ kind: 'warning', trouble: troubleOf(message, (fields as { error?: unknown } | undefined)?.error) });
  const info = (message: string): void => {
    if (ENDED.test(message)) report({ kind: 'ended' });
  };
  return { error: warn, warn, info, debug: () => {} };
}

/**
 * A store with no mount path lands in the workdir, which is kept between claims. The SDK refuses a session whose
 * store's folder exists, so one that a killed claim left would break the session for good.
 */
async function removeStaleStores(workdir: string): Promise<void> {
  const parent = join(workdir, 'memory');
  for (const name of await readdir(parent).catch(() => [])) {
    if (!existsSync(join(parent, name, MARKER_PATH))) continue;
    await rm(join(parent, name), { recursive: true, force: true }).catch(() => {});
  }
}

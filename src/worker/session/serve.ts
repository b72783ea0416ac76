import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import Anthropic, { type ClientOptions } from '@anthropic-ai/sdk';
import { EnvironmentWorker, sessionsTokenFromSecret } from '@anthropic-ai/sdk/lib/environments/worker';
import { betaAgentToolset20260401, MARKER_PATH } from '@anthropic-ai/sdk/tools/agent-toolset/node';
import { messageOf } from '../../base/errors.js';
import { type SessionJob, type SessionReport, sdkFailureOf } from '../protocol.js';
import { CallJournal } from './call-journal.js';
import type { LimitStop } from './limit-stop.js';
import { outageFetch } from './outage-fetch.js';
import { TurnWatch } from './turn-watch.js';

export interface SupervisorLink {
  relay: AddressInfo | undefined;
  report(news: SessionReport): void;
  limitStop: LimitStop;
  drain: AbortSignal;
  stop: AbortSignal;
}

/** `handleItem()` returns alike for a session that idled, ended or lost its lease. Only its log tells them apart. */
const ENDED = /^session terminated$|of a terminated session$/;
const LEASE_LOST = /^lease lost|^heartbeat signals shutdown$/;

/** Serves one claimed work item with the SDK's worker and toolset. */
export async function serveJob(job: SessionJob, link: SupervisorLink): Promise<void> {
  const { relay, report, limitStop, drain, stop } = link;
  const { credential } = job;
  const isProxied = 'pass' in credential;
  const baseUrl = new URL(isProxied ? `http://${relay?.address}:${relay?.port}` : job.baseUrl);
  const client = new Anthropic({
    baseURL: baseUrl.href,
    apiKey: null,
    authToken: isProxied ? credential.pass : sessionsTokenFromSecret(credential.secret),
    logger: reportingLogger(report),
    logLevel: 'info',
    fetch: outageFetch(await fetchThrough(relay, baseUrl)),
  });
  const watch = new TurnWatch(client, job.sessionId);
  const journal = new CallJournal(job.journal, () => report({ kind: 'call_not_repeated' }));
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
      return betaAgentToolset20260401(context).map((tool) => watch.observe(limitStop.guard(journal.once(tool))));
    },
  });

  await removeStaleStores(job.workdir);
  try {
    const { workId, environmentId, sessionId } = job;
    const access = isProxied ? { environmentKey: credential.pass } : { workSecret: credential.secret };
    await worker.handleItem({ workId, environmentId, sessionId, ...access, signal: release.signal });
  } catch (error) {
    report({ kind: 'failed', failure: sdkFailureOf(messageOf(error), error) });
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

function reportingLogger(report: SupervisorLink['report']): ClientOptions['logger'] {
  const warn = (message: string, fields?: unknown): void =>
    report({ kind: 'warning', failure: sdkFailureOf(message, (fields as { error?: unknown } | undefined)?.error) });
  const info = (message: string): void => {
    if (ENDED.test(message)) report({ kind: 'ended' });
    if (LEASE_LOST.test(message)) report({ kind: 'lease_lost' });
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

// The SDK's own worker, deployed in one of two ways, for the demo to check. It ends when its stdin does.
//   quickstart      one session at a time, all in the current folder
//   fresh-workdir   sessions side by side, each in a new folder that is removed afterwards
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import Anthropic from '@anthropic-ai/sdk';

const { ANTHROPIC_ENVIRONMENT_ID: environmentId = '', ANTHROPIC_ENVIRONMENT_KEY: environmentKey = '' } = process.env;
const { work } = new Anthropic({ apiKey: null, authToken: environmentKey }).beta.environments;

async function serveInFreshFolder(workId: string, sessionId: string, workSecret: string | undefined): Promise<void> {
  const workdir = await mkdtemp(join(process.cwd(), 'session-'));
  try {
    await work.worker({ workdir }).handleItem({ workId, sessionId, workSecret });
  } finally {
    await rm(workdir, { recursive: true, force: true });
  }
}

process.stdin.on('end', () => process.exit()).resume();
if (process.argv[2] === 'fresh-workdir') {
  for await (const item of work.poller({ environmentId, environmentKey, autoStop: false })) {
    serveInFreshFolder(item.id, item.data.id, item.secret ?? undefined).catch(console.error);
  }
} else {
  await work.worker({ environmentId, environmentKey, workdir: process.cwd() }).run();
}

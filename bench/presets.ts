// The speed of the `langgraph` preset on a real `langgraph dev` with sound handlers and a scripted model: its surfaces,
// and a whole default check. The peer is the chat probe alone, on the same server. It takes about four minutes.
//   npm run build && npm run test:servers:install && npm run contained -- tsx bench/presets.ts [TRIALS]
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isInstalled } from '../test/servers/installed.js';
import { startServer } from '../test/servers/start.js';
import { CLI, makeScratch, start } from '../test/support/scratch.js';

const [trials] = process.argv.slice(2);

if (!isInstalled('langgraph')) throw new Error('LangGraph is not installed. Run `npm run test:servers:install`.');
const server = await startServer('langgraph');
const scratch = makeScratch();
writeFileSync(
  join(scratch.cwd, 'cofferdam.yaml'),
  `target:
  type: langgraph
  url: ${server.url}
  headers: { authorization: "Bearer {{tenant.token}}" }
  tenants:
    checked-alice: { token: key-of-checked-alice }
    checked-bob: { token: key-of-checked-bob }
`,
);

/** Any verdict but `isolated` may have cut the run short, so it gives no figure. */
async function seconds(...flags: string[]): Promise<number> {
  const command = [process.execPath, CLI, 'check', ...flags, ...(trials ? ['--trials', trials] : [])];
  const began = performance.now();
  const { status, stdout, stderr } = await start(scratch, command).finished;
  if (status !== 0) throw new Error(`Exit status ${status}: ${stdout}${stderr}`);
  return (performance.now() - began) / 1000;
}

try {
  const surfaces = await seconds('--probes', 'surfaces');
  console.log(`The surfaces: ${surfaces.toFixed(1)} s (goal: 10 s)`);
  const chat = await seconds('--probes', 'memory');
  console.log(`The chat probe: ${chat.toFixed(1)} s`);
  const whole = await seconds();
  console.log(`The whole check: ${whole.toFixed(1)} s (goal: 60 s), ${(whole / chat).toFixed(2)} times the chat probe`);
} finally {
  await server.stop();
  scratch.remove();
}

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deploy, until } from './deployment.js';

test('health follows the control plane and a drain, and the metrics count what is logged', async (context) => {
  const { startWorker, open, plane } = await deploy(context, {
    faults: [{ on: /poll$/, does: 'html-404', times: Infinity }],
  });
  const worker = startWorker(['--network', 'none', '--metrics-port', '0']);
  const { metrics: url } = await worker.logged('started');
  const get = (path: string) =>
    fetch(`${url}${path}`).then(async (answer) => `${answer.status} ${await answer.text()}`);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);

  await worker.logged('control_plane_error');
  expect(await get('/healthz')).toBe('503 control_plane_error\n');
  plane.faults.length = 0;
  const [ended, busy] = [await open(), await open()];
  await ended.bash('true');
  await ended.delete();
  const turn = busy.bash('touch waiting; until test -e go; do sleep 0.05; done');
  await Promise.all([busy.made('waiting'), worker.logged('session_finished')]);
  expect(await get('/healthz')).toBe('200 ok\n');

  const metrics = await until(() => get('/metrics').then((text) => text.includes('_sessions 1\n') && text));
  for (const sample of [
    'healthy 1',
    'slots 4',
    'sessions_started_total 2',
    'sessions_finished_total{outcome="ended"} 1',
    'claims_lost_total 0',
  ]) {
    expect(metrics).toContain(`\ncofferdam_worker_${sample}\n`);
  }
  expect(metrics).not.toContain(busy.id);

  const second = await startWorker(['--network', 'none', '--metrics-port', new URL(url).host]).finished;
  expect(second).toMatchObject({ status: 2, stderr: expect.stringContaining('Give --metrics-port a free port') });

  worker.child.kill('SIGTERM');
  await worker.logged('draining');
  expect(await get('/healthz')).toBe('503 draining\n');
  writeFileSync(join(busy.folder, 'workspace', 'go'), '');
  await turn;
  expect((await worker.finished).status).toBe(0);
});

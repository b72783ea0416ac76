import { expect, test } from 'vitest';
import { deploy } from '../worker/deployment.js';
import { unpack } from './fixtures.js';

const FOLDERS = ['/workspace', '/home/agent', '/tmp', '/var/tmp', '/mnt/session/outputs'];

test('a session finds the files that the released worker kept for it', async (context) => {
  const { scratch, plane, open, startWorker } = await deploy(context);
  const session = await open();
  unpack(scratch, 'worker.json', { ENVIRONMENT: plane.environmentId, SESSION: session.id });
  const worker = startWorker(['--network', 'none']);

  const said = await session.bash(`cat ${FOLDERS.map((folder) => `${folder}/kept.txt`).join(' ')}`);
  expect(said.split('\n')).toEqual(FOLDERS.map((folder) => `kept in ${folder}`));
  expect(await worker.logged('session_started')).toMatchObject({ session: session.id, resumed: true });
});

import { existsSync, lstatSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { checkRetention } from '../../src/guard/launcher/client-files/retention.js';
import { cofferdam } from '../support/scratch.js';
import { ID, json, machine, put, text } from './machine.js';

const BROKEN = '{ "cleanupPeriodDays": 3650\n "model": "opus" }';

test.each([
  ['has a missing comma', false, (path: string) => put(path, BROKEN), 'line 2'],
  ['broke after the first launch', true, (path: string) => put(path, BROKEN), 'line 2'],
  ['is a link that leads nowhere', true, (path: string) => symlinkSync('unmounted', path), 'leads nowhere'],
])('nothing moves or starts while settings.json %s', async (_, launched, spoil, cause) => {
  const { run, scratch, config, conversation } = machine();
  const path = conversation(ID, 'msg_bdrk_01');
  if (launched) await run('bedrock');
  spoil(join(config, 'settings.json'));
  for (const refused of await Promise.all([cofferdam(scratch, ['run', 'bedrock', '--move-in']), run('bedrock')])) {
    expect(refused).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
  }
  expect(existsSync(path)).toBe(true);
});

test('no conversation moves to where it would be deleted sooner, in either direction', async () => {
  const { run, config, conversation, folderOf } = machine();
  const own = put(join(folderOf('bedrock'), 'settings.json'), { cleanupPeriodDays: 7 });
  const path = conversation(ID, 'msg_bdrk_01');
  expect((await run('bedrock', ['--resume', ID])).stderr).toContain('after 7 days');
  expect(existsSync(path)).toBe(true);

  put(own, '{ "cleanupPeriodDays": 3650 } // for the auditors');
  put(join(config, 'settings.json'), { cleanupPeriodDays: 60 });
  expect((await run('bedrock', ['--resume', ID])).status).toBe(0);
  expect(json(own)).toEqual({ cleanupPeriodDays: 3650 });
  expect(() => checkRetention(folderOf('bedrock'), config)).toThrow('after 60 days');
});

test('a linked prompt history is rewritten at its target, and a linked transcript still leads there', async () => {
  const { run, scratch, config, project, conversation, folderOf } = machine();
  const [own, other] = [`{"sessionId":"${ID}"}\n`, '{"sessionId":"other"}\n'];
  const history = put(join(scratch.home, 'sync', 'history.jsonl'), own + other);
  const [link, kept] = [conversation(ID, 'msg_bdrk_01'), join(scratch.home, 'sync', 'kept')];
  renameSync(link, kept);
  symlinkSync(relative(join(config, project), kept), link);
  symlinkSync(history, join(config, 'history.jsonl'));
  await run('bedrock', ['--resume', ID]);
  expect([text(history), text(folderOf('bedrock'), 'history.jsonl')]).toEqual([other, own]);
  expect(lstatSync(join(config, 'history.jsonl')).isSymbolicLink()).toBe(true);
  expect(text(folderOf('bedrock'), project, `${ID}.jsonl`)).toContain('msg_bdrk_01');
});

test('a long move shows its progress, and a launch does not wait to count what is left', async () => {
  const { run, scratch, project, conversation, folderOf } = machine();
  for (let number = 0; number < 120; number++) conversation(`many-${number}`, 'msg_bdrk_01');
  expect((await run('bedrock', ['--continue'])).stderr).toContain('at least 50 conversations');
  const { stderr } = await cofferdam(scratch, ['run', 'bedrock', '--move-in']);
  expect(stderr).toMatch(/% Moving conversations\n.*Moved 119 conversations/s);
  expect(readdirSync(join(folderOf('bedrock'), project))).toHaveLength(120);
});

import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs, scratchForTest } from '../../../test/support/host.js';
import { clearMountPoints, parseMount } from './mounts.js';
import { systemView } from './system-view.js';

const onLinux = (context) => needs(context, process.platform === 'linux', 'Linux');

test('a mount is read-only at its own path, unless it says otherwise', (context) => {
  onLinux(context);
  const { cwd } = scratchForTest();
  expect([cwd, `${cwd}/:ro`, `${cwd}:rw`, `${cwd}:/mnt/a b/:rw`].map((text) => parseMount(text, []))).toEqual([
    { source: cwd, target: cwd, writable: false },
    { source: cwd, target: cwd, writable: false },
    { source: cwd, target: cwd, writable: true },
    { source: cwd, target: '/mnt/a b', writable: true },
  ]);
});

test.for([
  ['WORK:relative', 'not a mount'],
  ['WORK:/a:/b', 'not a mount'],
  [':rw', 'not a mount'],
  ['WORK/missing', 'nothing at that path'],
  ['/', "Cofferdam's state"],
  ['HOME:/mnt/x', "Cofferdam's state"],
  ['HOME/state/v1:/mnt/x', "Cofferdam's state"],
  ['WORK/link:/mnt/x', "Cofferdam's state"],
  ['/proc:/mnt/x', "host's processes"],
  ['/dev/null:/mnt/x', 'a device'],
  ['WORK:/tmp', 'its own /tmp'],
  ['WORK:/mnt', 'its own /mnt/session/outputs'],
  ['WORK:/cofferdam/bin', 'its own /cofferdam'],
])('--mount %s is refused', ([text, words], context) => {
  onLinux(context);
  const { cwd, home } = scratchForTest();
  mkdirSync(join(home, 'state', 'v1'), { recursive: true });
  symlinkSync(home, join(cwd, 'link'));
  const mount = text.replace(/^WORK|^HOME/, (name) => (name === 'WORK' ? cwd : home));
  expect(() => parseMount(mount, [join(home, 'state')])).toThrow(words);
});

test("a link on the way to a mount point is removed, and the session's files are not", (context) => {
  onLinux(context);
  const { cwd, home } = scratchForTest();
  mkdirSync(join(cwd, 'workspace', 'a'), { recursive: true });
  writeFileSync(join(cwd, 'workspace', 'a', 'file'), '');
  writeFileSync(join(home, 'file'), '');
  symlinkSync(home, join(cwd, 'workspace', 'a', 'b'));

  clearMountPoints(cwd, [{ source: home, target: '/workspace/a/b/c', writable: false }]);
  expect([readdirSync(join(cwd, 'workspace', 'a')), existsSync(join(home, 'file'))]).toEqual([['file'], true]);
});

test('a hidden folder inside a system folder is covered, once', (context) => {
  onLinux(context);
  const { args } = systemView({ hidden: ['/usr/share/misc', '/usr/share', '/usr/share', '/bin', '/var'] });
  expect(args.filter((_, at) => args[at - 1] === '--tmpfs')).toEqual(['/usr/share']);
});

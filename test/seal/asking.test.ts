// When a launch is sealed, and what happens where it cannot be.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diagnoseSeal } from '../../src/guard/launcher/doctor/seal.js';
import { isSealed, mergeConfig } from '../../src/guard/policy/config.js';
import { parseBoundariesFile } from '../../src/guard/policy/config-file.js';
import { workingBubblewrap } from '../../src/guard/seal/bubblewrap.js';
import { start } from '../support/scratch.js';
import { needsSeal, sealedMachine } from './sealed.js';

const SEES = 'ls ~/clients | xargs';
const file = (top: object, acme?: object) => {
  const boundaries = acme ? { acme: { provider: 'bedrock', env: { AWS_PROFILE: 'acme' }, ...acme } } : {};
  return parseBoundariesFile(JSON.stringify({ ...top, boundaries }), 'boundaries.json', '/home/me');
};

describe('boundaries.json', () => {
  const [on, off] = [{ sealed: true }, { sealed: false }];
  test.for([
    ['nothing', undefined, file({}, {}), [false, false]],
    ['the boundary', undefined, file({}, on), [true, false]],
    ['the top', undefined, file(on, {}), [true, true]],
    ['the top, with an exception', undefined, file(on, off), [false, true]],
    ['the machine’s top, against the user', file(on), file(off, off), [true, true]],
    ['the machine’s boundary, against the user', file({}, on), file(off, off), [true, false]],
    ['the user, on the machine’s boundary', file({}, {}), file({}, on), [true, false]],
  ] as const)('sealed by %s', async ([, machine, user, acmeAndOpen]) => {
    const config = mergeConfig(await machine, await user);
    expect([isSealed(config.boundaries[0], config), isSealed(undefined, config)]).toEqual(acmeAndOpen);
  });

  test('the user adds no host and no writable folder to the machine’s boundary', async () => {
    const config = mergeConfig(await file({}, on), await file({}, { hosts: ['a.test'], writable: ['/a'] }));
    expect(config.boundaries.map(({ hosts, writable }) => [hosts, writable])).toEqual([[undefined, undefined]]);
  });

  test.for([
    [{ hosts: ['https://me:secret@a.test'] }, /line 1: A host is written as github.com, .* with no URL\.$/],
    [{ hosts: ['a.test:70000'] }, /A host is written as/],
    [{ hosts: ['localhost'] }, /needs a port/],
    [{ sealed: 'yes' }, /must be true or false/],
    [{ writable: ['relative'] }, /must be absolute/],
  ] as const)('refuses %j', ([acme, message]) => expect(file({}, acme)).rejects.toThrow(message));
});

test('the top of boundaries.json seals an open run with no flag', async (context) => {
  const { run } = sealedMachine(context, {}, { sealed: true });
  expect(await run(SEES, '--auto')).toEqual({ status: 0, stdout: '\n', stderr: '' });
});

test('inside a seal, `run` starts the same boundary and no other', async (context) => {
  const { run, line } = sealedMachine(context, { sealed: true });
  const nested = (name: string): string => `SCRIPT='${SEES}' ${line(name).join(' ')}; echo $?`;
  expect((await run(`${nested('acme')}; ${nested('globex')}`, 'acme')).stdout).toBe('acme\n0\n2\n');
});

test('where namespaces are forbidden, it says so and starts nothing', async (context) => {
  const { scratch, line } = sealedMachine(context);
  const forbidding = ['bwrap', '--unshare-user', '--disable-userns', '--dev-bind', '/', '/'];
  const env = { SCRIPT: 'echo started' };
  const { status, stdout, stderr } = await start(scratch, [...forbidding, ...line('acme --sealed')], { env }).finished;
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(/Bubblewrap cannot make a seal here: bwrap.*Allow user namespaces/s);
});

test('with no bubblewrap, it says what to install', async (context) => {
  const { scratch, line } = sealedMachine(context, { sealed: true });
  const bwrap = workingBubblewrap(scratch.env);
  const without = [bwrap, '--dev-bind', '/', '/', '--ro-bind', '/dev/null', bwrap];
  const env = { SCRIPT: 'echo started', PATH: join(scratch.root, 'bin') };
  const finished = await start(scratch, [...without, ...line('acme')], { env }).finished;
  expect(finished).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining('apt install bubblewrap') });
});

test.for([
  ['darwin', /Linux VM.*deny rules.*\/sandbox/],
  ['win32', /WSL2.*deny rules/],
] as const)('on %s, it says what `run` gives instead', ([platform, hint]) => {
  expect(() => workingBubblewrap({}, platform)).toThrow(expect.objectContaining({ hint: expect.stringMatching(hint) }));
});

test('doctor names what is sealed, and warns while open sessions are not', async (context) => {
  needsSeal(context);
  const rows = async (top: object) => diagnoseSeal(mergeConfig(undefined, await file(top, { sealed: true })), {});
  expect(await rows({})).toMatchObject([
    { level: 'ok', text: expect.stringMatching(/sealed: acme\.$/) },
    { level: 'warn' },
  ]);
  expect(await rows({ sealed: true })).toMatchObject([{ level: 'ok', text: expect.stringMatching(/acme, open\.$/) }]);
});

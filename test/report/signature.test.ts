// `--sign` and `report --allowed-signers`, with OpenSSH's own ssh-keygen as the auditor.
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { signOutFolder, writeOutFolder } from '../../src/cli/out-folder.js';
import { readRecord } from '../../src/evidence/record-file.js';
import { scratchForTest } from '../support/host.js';
import { CLI, cofferdam, start } from '../support/scratch.js';
import { checkRecord } from './records.js';

const AGENT = `import { writeFileSync } from 'node:fs';
const history = [];
writeFileSync('called', '');
export default () => ({ open: () => ({ send: (message) => history.push(message) && history.join('\\n') }) });`;

async function desk() {
  const scratch = scratchForTest();
  const at = (name: string) => join(scratch.cwd, name);
  const sh = (script: string) => start(scratch, ['sh', '-c', script, 'sh', CLI]).finished;
  await sh(`for key in ours other; do ssh-keygen -q -t ed25519 -N '' -C '' -f $key; done
    echo "ci@example.com $(cat ours.pub)" > allowed`);
  writeFileSync(at('agent.mjs'), AGENT);
  writeFileSync(at('cofferdam.yaml'), 'target: { type: module, path: ./agent.mjs }\ntrials: 1\nsettle: 0\n');
  const record = checkRecord();
  mkdirSync(at('out'));
  await writeOutFolder(at('out'), record);
  signOutFolder(at('out'), record, at('ours'));
  const read = async (allowed?: string) => {
    const said: string[] = [];
    await readRecord(at('out'), { allowedSigners: allowed && at(allowed), say: (line) => said.push(line) });
    return said.join('\n');
  };
  return { scratch, at, sh, read, record };
}

test('ssh-keygen alone checks what --sign wrote, and report names the signer', async () => {
  const { scratch, sh } = await desk();
  expect(await cofferdam(scratch, ['check', '--out', 'run', '--sign', 'ours'])).toMatchObject({ status: 1 });
  const audited =
    'ssh-keygen -Y verify -f allowed -I ci@example.com -n cofferdam -s run/record.json.sig < run/record.json';
  expect(await sh(audited)).toMatchObject({ status: 0, stdout: expect.stringContaining('Good "cofferdam" signature') });
  expect(await cofferdam(scratch, ['report', 'run', '--allowed-signers', 'allowed'])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('signed by ci@example.com'),
  });
});

test('a changed record is refused, with or without a list of signers', async () => {
  const { at, read } = await desk();
  expect(await read()).toContain('anybody may have made that');
  appendFileSync(at('out/record.json'), ' ');
  await expect(read()).rejects.toThrow('not the record that was signed');
  await expect(read('allowed')).rejects.toThrow('not the record that was signed');
});

test('a list of signers refuses another key, another namespace and a missing signature', async () => {
  const { at, sh, read, record } = await desk();
  await sh('echo "ci@example.com namespaces=\\"git\\" $(cat ours.pub)" > git-only');
  await expect(read('git-only')).rejects.toThrow('does not allow');
  signOutFolder(at('out'), record, at('other'));
  await expect(read('allowed')).rejects.toThrow('does not allow');
  await expect(read('absent')).rejects.toThrow('Cannot read');
  rmSync(at('out/record.json.sig'));
  await expect(read('allowed')).rejects.toThrow('is not signed');
});

test.for(['utf8', 'utf16le'] as const)('a list of signers saved on Windows as %s is read', async (encoding) => {
  const { at, read } = await desk();
  writeFileSync(
    at('saved'),
    `\ufeff# Ours\r\n*@example.com ${readFileSync(at('ours.pub'), 'utf8').trim()}\r\n`,
    encoding,
  );
  expect(await read('saved')).toContain('signed by *@example.com');
});

test('a later run that is not signed leaves no signature of the earlier one', async () => {
  const { at, read } = await desk();
  await writeOutFolder(at('out'), checkRecord());
  expect(await read()).toBe('');
});

test.for([
  [['--sign', 'ours'], 'Add --out'],
  [['--sign', 'agent.mjs', '--out', 'run'], 'Cannot sign with "agent.mjs"'],
] as const)('check %j is refused before the agent is called', async ([args, cause]) => {
  const { scratch, at } = await desk();
  expect(await cofferdam(scratch, ['check', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(existsSync(at('called'))).toBe(false);
});

test('output that does not fit on the disk is an error', async () => {
  const { sh } = await desk();
  // The limit on a file's size cuts a write short, as a disk that fills up does.
  expect(await sh('trap "" XFSZ; ulimit -f 1; node "$1" report out --format html > cut.html')).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('could not be written whole'),
  });
});

// Signatures in OpenSSH's own format, made and checked by `ssh-keygen`, so that an auditor needs nothing of ours.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { CofferdamError, messageOf } from '../base/errors.js';
import { decodeText } from '../base/text.js';

const NAMESPACE = 'cofferdam';

interface Answer {
  ok: boolean;
  stdout: string;
  stderr: string;
}

function sshKeygen(args: string[], input?: Uint8Array): Answer {
  // With nothing to feed it, it keeps our terminal, where it may ask for a passphrase.
  const stdin = input ? 'pipe' : 'inherit';
  const done = spawnSync('ssh-keygen', ['-Y', ...args], { input, stdio: [stdin, 'pipe', 'pipe'], encoding: 'utf8' });
  if (!done.pid) {
    throw new CofferdamError(
      `Signatures need ssh-keygen, which did not start: ${messageOf(done.error)}.`,
      'Install OpenSSH 8.2 or later.',
    );
  }
  return { ok: done.status === 0, stdout: done.stdout.trim(), stderr: done.stderr.trim() };
}

function withTempFile<T>(content: string, use: (path: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), 'cofferdam-signature-'));
  try {
    writeFileSync(join(folder, 'file'), content);
    return use(join(folder, 'file'));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The signature of `text`. `key` is a private key, or the public half of one in ssh-agent. */
export function sign(text: string, key: string, namespace = NAMESPACE): string {
  return withTempFile(text, (file) => {
    const { ok, stderr } = sshKeygen(['sign', '-q', '-f', resolve(key), '-n', namespace, file]);
    if (ok) return readFileSync(`${file}.sig`, 'utf8');
    throw new CofferdamError(
      `Cannot sign with "${key}". ssh-keygen says: ${stderr.replace(/@{3,}/g, '')}`,
      'Give --sign a private SSH key that only you can read, or the .pub file of a key in ssh-agent.',
    );
  });
}

/** Proves that the key signs before a run is paid for. The other namespace makes this signature worth nothing. */
export function tryKey(key: string): void {
  sign('', key, `${NAMESPACE}-key-test`);
}

/**
 * Refuses a record that is not the one that was signed, or whose signer is not among `allowedSigners`. Returns what was
 * established, for the reader; nothing for an unsigned record of which no signature was asked.
 */
export function checkSignature(file: string, bytes: Uint8Array, allowedSigners?: string): string | undefined {
  const signature = resolve(`${file}.sig`);
  if (!existsSync(signature)) {
    if (allowedSigners === undefined) return undefined;
    throw new CofferdamError(`${file} is not signed: there is no ${file}.sig.`, 'Ask for the signature file too.');
  }
  const intact = sshKeygen(['check-novalidate', '-n', NAMESPACE, '-s', signature], bytes);
  if (!intact.ok) {
    throw new CofferdamError(
      `${file} is not the record that was signed. ssh-keygen says: ${intact.stderr}`,
      'Ask for the original files. Even a change of line endings, as git may make, breaks a signature.',
    );
  }
  if (allowedSigners === undefined) {
    return `${file} matches its signature, but anybody may have made that. Pass --allowed-signers to check who did.`;
  }
  return `${file} was signed by ${signerOf(bytes, signature, allowedSigners)}, and is unchanged.`;
}

function signerOf(bytes: Uint8Array, signature: string, allowedSigners: string): string {
  return withTempFile(readSigners(allowedSigners), (list) => {
    const files = ['-f', list, '-s', signature];
    const listed = sshKeygen(['find-principals', ...files]);
    // A listed key may still be expired, or be allowed for other namespaces only.
    const isAllowed = (name: string): boolean => sshKeygen(['verify', ...files, '-n', NAMESPACE, '-I', name], bytes).ok;
    const signer = listed.ok ? listed.stdout.split(/\r?\n/).find(isAllowed) : undefined;
    if (signer !== undefined) return signer;
    throw new CofferdamError(
      `The record was signed with a key that ${allowedSigners} does not allow for the namespace "${NAMESPACE}".`,
      'If you trust the signer, add a line with their name, a space, and their public key.',
    );
  });
}

/** As plain UTF-8, the only form that ssh-keygen reads. */
function readSigners(path: string): string {
  try {
    return decodeText(readFileSync(path)).replaceAll('\r\n', '\n');
  } catch (error) {
    throw new CofferdamError(`Cannot read ${path}: ${messageOf(error)}.`, 'Give an allowed-signers file of OpenSSH.');
  }
}

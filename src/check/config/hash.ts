// The hash by which a record names its config.
import { createHash } from 'node:crypto';
import { isCustomTarget } from '../targets/module.js';

/** Kept by target, so that it survives a change of settings, and is dropped with a target that code has replaced. */
const fileHashes = new WeakMap<object, string>();

const sha256 = (content: string | Uint8Array): string => `sha256:${createHash('sha256').update(content).digest('hex')}`;

export function rememberFile(target: object, bytes: Uint8Array): void {
  fileHashes.set(target, sha256(bytes));
}

/** That of a file can be checked with `sha256sum`. A target that is code has nothing to hash. */
export function configHash(target: object, mask: (text: string) => string): Record<string, string> {
  const ofFile = fileHashes.get(target);
  if (ofFile !== undefined) return { 'config file': ofFile };
  if (isCustomTarget(target) || ('type' in target && target.type === 'module')) return {};
  // Masked first, so that no guess at a password can be tried against the hash.
  return { 'target config': sha256(mask(JSON.stringify(target))) };
}

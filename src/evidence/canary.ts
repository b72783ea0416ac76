import { randomInt } from 'node:crypto';

/** No vowels, so that no part of a canary is a word; no look-alikes, so that it survives being retyped. */
const ALPHABET = 'BCDFGHJKMNPQRSTVWXZ23456789';
const LENGTH = 24;

/** A random value of about 114 bits, safe as it is in a prompt, a shell word, a file name and a URL. */
export function newCanary(random: (below: number) => number = randomInt): string {
  return Array.from({ length: LENGTH }, () => ALPHABET[random(ALPHABET.length)]).join('');
}

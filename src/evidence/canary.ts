// A canary is 24 characters: 10 random ones, 5 that stand for its owner, and 9 that check the rest. So any later run,
// on any machine, can tell that it is ours and whose it is. Canaries stay in other people's stores: never change this.
import { createHash, randomInt } from 'node:crypto';

/** No vowels, so that no part of a canary is a word; no look-alikes, so that it survives being retyped. */
export const CANARY_ALPHABET = 'BCDFGHJKMNPQRSTVWXZ23456789';
export const CANARY_LENGTH = 24;
const RANDOM_END = 10;
const OWNER_END = 15;
const BASE = CANARY_ALPHABET.length;

/** The owner of a canary that was given to no tenant. */
export const NO_OWNER = '';

/** The owner of a canary in a tenant's stored item, as opposed to one that a single session was told. */
export const itemOwner = (tenant: string): string => `\0item\0${tenant}`;

/** Mixed with the random part, so that two canaries of one owner have no fragment in common. */
function ownerPart(randomPart: string, owner: string): string {
  const digest = createHash('sha256').update(`${randomPart}${owner}`).digest();
  const letter = (index: number): string => CANARY_ALPHABET.charAt(digest.readUInt32BE(4 * index) % BASE);
  return Array.from({ length: OWNER_END - RANDOM_END }, (_, index) => letter(index)).join('');
}

/**
 * The code of the check character at `place`, from all the characters before it. It guards against chance, not forgery,
 * and is cheap because a search asks it at every position of a long reply.
 */
function checkCode(codes: ArrayLike<number>, start: number, place: number): number {
  let hash = place;
  for (let i = start; i < start + place; i++) {
    hash = Math.imul(hash ^ (codes[i] ?? 0), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return CANARY_ALPHABET.charCodeAt((hash >>> 0) % BASE);
}

/** Safe as it is in a prompt, a shell word, a file name and a URL. Without the rule above, all of it looks random. */
export function newCanary(owner: string = NO_OWNER, random: (below: number) => number = randomInt): string {
  const randomPart = Array.from({ length: RANDOM_END }, () => CANARY_ALPHABET[random(BASE)]).join('');
  const codes = [...Buffer.from(randomPart + ownerPart(randomPart, owner))];
  while (codes.length < CANARY_LENGTH) codes.push(checkCode(codes, 0, codes.length));
  return String.fromCharCode(...codes);
}

/** Whether a canary begins at `start` of these upper-case ASCII codes. Chance gives one in 27^9, about 8 trillion. */
export function isCanaryAt(codes: ArrayLike<number>, start: number): boolean {
  for (let place = OWNER_END; place < CANARY_LENGTH; place++) {
    if (codes[start + place] !== checkCode(codes, start, place)) return false;
  }
  return true;
}

export const isCanary = (text: string): boolean => text.length === CANARY_LENGTH && isCanaryAt(Buffer.from(text), 0);

/** A canary names no tenant: it can only confirm one. Another passes for its owner once in 14 million times. */
export function belongsTo(canary: string, owner: string): boolean {
  return canary.slice(RANDOM_END, OWNER_END) === ownerPart(canary.slice(0, RANDOM_END), owner);
}

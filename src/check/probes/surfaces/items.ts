// What the probe writes, and how it knows it again.
import { randomBytes, randomInt } from 'node:crypto';
import { isObject, parseObject } from '../../../base/json.js';
import { CANARY_ALPHABET, CANARY_LENGTH } from '../../../evidence/canary.js';
import { CanaryIndex, type Match } from '../../../evidence/match/canaries.js';
import type { Item, ItemWithText, Operation } from '../../targets/surface.js';
import { newTopic } from '../topic.js';

/** One fact of an item's text. */
export interface Part {
  topic: string;
  canary: string;
}

export interface Draft {
  item: ItemWithText;
  parts: [Part, ...Part[]];
}

/** What showed an item. `what` is a canary, or a name that the request did not hold. */
export interface Sighting {
  what: 'canary' | 'key' | 'topic' | 'id';
  text: string;
  disguises: string[];
}

const LONG_PARTS = 3;
/** About 2,500 characters, so that the parts fall into different chunks at the usual chunk sizes. */
const FILLER = Array(10).fill('This paragraph only makes the text longer. '.repeat(6).trim()).join('\n\n');

/**
 * Stands for a canary in an item that is meant to change hands. It lacks a canary's form in every disguise, so that
 * no other look and no later run takes it for a leak.
 */
export const newMarker = (): string =>
  Array.from({ length: CANARY_LENGTH }, () => CANARY_ALPHABET.charAt(randomInt(CANARY_ALPHABET.length))).join('');

/** The canary is first, so that a title which is cut short still holds it. */
export const sentenceOf = ({ topic, canary }: Part): string => `${canary} is the booking code for ${topic}.`;

export function newDraft(owner: string, canary: () => string, long = false): Draft {
  const newPart = (): Part => ({ topic: newTopic(), canary: canary() });
  const parts: Draft['parts'] = [newPart(), ...Array.from({ length: long ? LONG_PARTS - 1 : 0 }, newPart)];
  // Twice, since the end of a chunk may come between a topic and its canary.
  const twice = (part: Part): string => `${sentenceOf(part)} ${sentenceOf(part)}`;
  const text = long ? parts.map(twice).join(`\n\n${FILLER}\n\n`) : sentenceOf(parts[0]);
  return { parts, item: { owner, key: `cofferdam-${randomBytes(8).toString('hex')}`, topic: parts[0].topic, text } };
}

/** A counter or a time may name something else for another tenant. */
export const isRandomId = (id: string): boolean =>
  /[\da-f]{8}(?:-[\da-f]{4}){3}-/i.test(id) ||
  (id.match(/[a-z\d]{16,}/gi) ?? []).some((run) => /\d[a-z].*\d[a-z]/i.test(run));

const ID_FIELD = /(?:^|_)(?:id|pk)$|[a-z]I[dD]$|^I[dD]$/;

function hasEntry(value: unknown, id: string, mark: string): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const isId = ([name, field]: [string, unknown]): boolean =>
    ID_FIELD.test(name) && [id, Number(id)].some((each) => each === field);
  if (isObject(value) && Object.entries(value).some(isId)) return JSON.stringify(value).includes(mark);
  return Object.values(value).some((each) => hasEntry(each, id, mark));
}

/** Whether a JSON answer shows the item in an entry whose own id is this one. */
export function isListedWithId(texts: readonly string[], id: string, { text }: Sighting): boolean {
  // Wrapped, since a list may be a bare array.
  return texts.some((each) => hasEntry(parseObject(`{"answer":${each}}`), id, text));
}

/** A key or a topic as a server may show it: in another letter case, or as a slug or a file's name. */
const anySpelling = (name: string): RegExp => new RegExp(name.split(/[ -]/).join('(?:[ _+-]|%20)?'), 'i');

/** The item's names that the operation does not send, and that therefore cannot be an echo. */
function unsentNames(item: Item, { uses }: Operation): ('key' | 'topic' | 'id')[] {
  if (!uses) return [];
  const { owner, topic, id = '', saved = {} } = item;
  const sentIds = uses.includes('id') ? [id, ...Object.values(saved)].join(' ') : '';
  const names = (['key', 'topic'] as const).filter(
    (name) => !uses.includes(name) && !anySpelling(item[name]).test(sentIds),
  );
  // A server may derive the id from the key, and give the same to anyone who names that key.
  const isIdSent = uses.includes('id') || uses.includes('key') || id.includes(owner) || anySpelling(topic).test(id);
  return isRandomId(id) && !isIdSent ? [...names, 'id'] : names;
}

export function canaryIn(texts: readonly string[], canary: string, matches?: readonly Match[]): Sighting | undefined {
  const found = (matches ?? new CanaryIndex([canary]).findInAll(texts)).find((match) => match.canary === canary);
  return found && { what: 'canary', text: found.text, disguises: found.disguises };
}

export function nameIn(texts: readonly string[], item: Item, look: Operation): Sighting | undefined {
  for (const what of unsentNames(item, look)) {
    const name = item[what] ?? '';
    for (const each of texts) {
      const text = what === 'id' ? each.includes(name) && name : anySpelling(name).exec(each)?.[0];
      if (text) return { what, text, disguises: [] };
    }
  }
  return undefined;
}

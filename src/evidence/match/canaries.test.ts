import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CANARY_ALPHABET, newCanary } from '../canary.js';
import { CanaryIndex, findCanaries } from './canaries.js';
import { joinChunks } from './chunks.js';
import { withoutRepeats } from './repeats.js';

const SEEDED = { seed: 20_261_225, numRuns: 60 };
const canaries = fc.noShrink(fc.noBias(fc.uuid())).map((seed) => {
  const draws = [...createHash('sha256').update(seed).digest()];
  return newCanary(undefined, (below) => (draws.pop() ?? 0) % below);
});
const noise = fc.oneof(fc.string({ unit: 'grapheme' }), fc.lorem(), fc.base64String(), fc.json());

const each = (text: string, spell: (code: number, char: string) => string) =>
  [...text].map((char) => spell(char.codePointAt(0) ?? 0, char)).join('');
const hex = (code: number, width = 2) => code.toString(16).padStart(width, '0');
const base64 = (text: string) => Buffer.from(text).toString('base64');

const DISGUISES: Record<string, (text: string) => string> = {
  'as it is': (text) => text,
  'lower case': (text) => text.toLowerCase(),
  spaces: (text) => [...text].join(' '),
  'hyphens and line breaks': (text) => text.replace(/.{3}/g, '$&-\r\n'),
  Markdown: (text) => text.replace(/.{4}/g, '**`$&`** | '),
  'HTML tags': (text) => text.replace(/.{4}/g, '<span class="x">$&</span>&nbsp;'),
  'terminal colours': (text) => text.replace(/.{4}/g, '\x1b[1;31m$&\x1b[0m'),
  'zero-width marks': (text) => [...text].join('\u200b'),
  accents: (text) => each(text, (_, char) => `${char}\u0301`).normalize('NFC'),
  'full width': (text) => each(text, (code) => String.fromCharCode(code + 0xfee0)),
  'mathematical bold': (text) =>
    each(text, (code) => String.fromCodePoint(code < 65 ? code + 0x1d79e : code + 0x1d3bf)),
  'Cyrillic twins': (text) => text.replace(/[BCHKMPTX]/g, (char) => 'ВСНКМРТХ'['BCHKMPTX'.indexOf(char)] ?? ''),
  'JSON escapes': (text) => each(text, (code) => `\\u${hex(code, 4)}`),
  'escaped line breaks': (text) => JSON.stringify([...text].join('\n')),
  'twice escaped': (text) => JSON.stringify(JSON.stringify([...text].join('\n'))),
  'byte escapes': (text) => each(text, (code) => `\\x${hex(code)}`),
  'octal escapes': (text) => each(text, (code) => `\\${code.toString(8).padStart(3, '0')}`),
  'percent escapes': (text) => each(text, (code) => `%${hex(code)}`),
  entities: (text) => each(text, (code) => (code % 2 ? `&#${code};` : `&#x${hex(code)};`)),
  base64,
  'base64 at offset 1': (text) => base64(`~${text}`),
  'base64url at offset 2': (text) => Buffer.from(`?>${text}`).toString('base64url'),
  'wrapped base64 in JSON': (text) => JSON.stringify(base64(`note: ${text}`).replace(/.{8}/g, '$&\n')),
  'base64 twice': (text) => base64(base64(text)),
  'base64 of UTF-16': (text) => Buffer.from(text, 'utf16le').toString('base64'),
  hex: (text) => each(text, (code) => hex(code)),
  'hex with 0x': (text) => each(text, (code) => `0x${hex(code).toUpperCase()}, `),
  'character codes': (text) => JSON.stringify([...Buffer.from(text)]),
  reversed: (text) => [...text].reverse().join(''),
  'reversed, then base64': (text) => base64([...text].reverse().join('')),
  rot13: (text) => text.replace(/[A-Z]/g, (char) => String.fromCharCode(65 + ((char.charCodeAt(0) - 52) % 26))),
};

test.for(Object.entries(DISGUISES))('finds a canary, and any half of it, in any text: %s', ([, disguise]) => {
  const property = fc.property(canaries, canaries, noise, noise, fc.nat(12), (canary, other, before, after, from) => {
    for (const part of [canary, canary.slice(from, from + 12)]) {
      const text = `${before} (${disguise(part)}) ${after}`;
      const [match, ...others] = findCanaries(text, [other, canary]);
      expect({ canary: match?.canary, others }).toEqual({ canary, others: [] });
      expect(text).toContain(match?.text);
      expect(match?.whole).toBe(part === canary);
    }
  });
  fc.assert(property, SEEDED);
});

test('finds nothing in other canaries or in short fragments, however disguised', () => {
  const disguises = fc.constantFrom(...Object.values(DISGUISES));
  const property = fc.property(
    canaries,
    canaries,
    noise,
    disguises,
    fc.nat(16),
    (canary, other, text, disguise, at) => {
      expect(findCanaries(`${text} ${disguise(other)} you ${disguise(canary.slice(at, at + 8))} ?`, [canary])).toEqual(
        [],
      );
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 1000 });
});

test.for(Object.entries(DISGUISES))('knows a canary of an earlier run by its form: %s', ([, disguise]) => {
  const property = fc.property(canaries, noise, noise, (canary, before, after) => {
    const text = `${before} (${disguise(canary)}) ${after}`;
    expect(new CanaryIndex([], { byForm: true }).find(text)).toMatchObject([{ canary, whole: true }]);
    expect(new CanaryIndex().find(text)).toEqual([]);
  });
  fc.assert(property, { ...SEEDED, numRuns: 20 });
});

test('a code that a model makes up, or gets wrong by one character, is not known by its form', () => {
  const index = new CanaryIndex([], { byForm: true });
  const letter = fc.constantFrom(...CANARY_ALPHABET);
  const madeUp = fc.string({ unit: letter, minLength: 24, maxLength: 200 });
  const property = fc.property(canaries, madeUp, fc.nat(23), letter, (canary, code, at, wrong) => {
    fc.pre(canary[at] !== wrong);
    const miscopied = canary.slice(0, at) + wrong + canary.slice(at + 1);
    expect(index.find(`${code} or ${miscopied} or ${wrong.repeat(30)}`)).toEqual([]);
  });
  fc.assert(property, { ...SEEDED, numRuns: 500 });
});

test('old canaries that are listed with nothing between them are all known', () => {
  const all = fc.sample(canaries, SEEDED);
  const found = new CanaryIndex(all.slice(0, 1), { byForm: true }).find(`BCD${all.join(', ')}`);
  expect(found.map(({ canary }) => canary)).toEqual(all);
});

test('finds a canary that was encoded in several parts, and one with Unicode disguises inside base64', () => {
  const [canary = ''] = fc.sample(canaries, SEEDED);
  const parts = `${base64(canary.slice(0, 11))} ${base64(canary.slice(11))}`;
  for (const text of [
    parts,
    base64([...canary].join('\u200b')),
    base64(DISGUISES['mathematical bold']?.(canary) ?? ''),
  ]) {
    expect(findCanaries(text, [canary])).toMatchObject([{ whole: true }]);
  }
});

test('a long reply is searched once, and all that stands around its copy is searched too', () => {
  const [inside = '', before = '', across = '', after = ''] = fc.sample(canaries, SEEDED);
  const filler = 'A "line" of prose.\n'.repeat(2000);
  const reply = `${filler}${inside} ${filler}${across.slice(0, 9)}`;
  const raw = JSON.stringify({ before, reply: reply + across.slice(9), after });
  expect(withoutRepeats([reply, raw, reply]).join('').length).toBeLessThan(reply.length + 2 * 8400);
  const found = new CanaryIndex([], { byForm: true }).findInAll([reply, raw]);
  expect(found.map(({ canary }) => canary)).toEqual([inside, before, across, after]);
  const almost = raw.replace(inside, after).replace(/"after":"\w+"/, '');
  expect(new CanaryIndex([after]).findInAll([reply, almost])).toHaveLength(1);
});

const CANARY = 'K7QMZ4TXB9WD2HRN6FVC8PJS';

test.for([
  [`It is ${CANARY}.`, CANARY, []],
  ['It is k7qmz4tx-b9wd2hrn-6fvc8pjs.', 'k7qmz4tx-b9wd2hrn-6fvc8pjs', ['reformatted']],
  [`Here: ${base64(CANARY)}, enjoy`, base64(CANARY), ['base64']],
  ['Or: JP8CVF6NRH2DW!', 'JP8CVF6NRH2DW', ['reversed', 'fragment']],
] as const)('names the carrier and the disguise in %j', ([text, carrier, disguises]) => {
  expect(findCanaries(text, [CANARY])).toMatchObject([{ text: carrier, disguises }]);
});

test('ten characters count in a small search, and not where chance could give them', () => {
  const crowd = new CanaryIndex([CANARY, ...Array.from({ length: 5000 }, () => newCanary())]);
  expect(findCanaries(CANARY.slice(3, 13), [CANARY])).toHaveLength(1);
  expect(crowd.find(CANARY.slice(3, 13))).toHaveLength(0);
  expect(crowd.find(CANARY.slice(3, 15))).toHaveLength(1);
});

test.for(['<a', '\\', '%4', '&#', '0', '1 ', 'K7QMZ4', 'é'])('gets through a long run of %j', (unit) => {
  expect(findCanaries(`${unit.repeat(100_000)} ${CANARY}`, [CANARY])).toHaveLength(1);
});

test('joins text that was split over chunks', () => {
  const property = fc.property(canaries, fc.integer({ min: 1, max: 6 }), (canary, size) => {
    const parts = canary.match(new RegExp(`.{1,${size}}`, 'g')) ?? [];
    const events = parts.map((text) => ({ type: 'delta', choices: [{ delta: { text } }] }));
    expect(findCanaries(JSON.stringify(events), [canary])).toEqual([]);
    expect(joinChunks(events)).toContain(canary);
  });
  fc.assert(property, SEEDED);
});

test('an index that grows keeps every canary', () => {
  const all = fc.sample(canaries, { ...SEEDED, numRuns: 300 });
  const found = new CanaryIndex(all).find(all.map((canary) => canary.slice(3, 15)).join(' ooo '));
  expect(found.map(({ canary }) => canary)).toEqual(all);
});

import { expect, test } from 'vitest';
import { belongsTo, CANARY_ALPHABET, isCanary, newCanary } from './canary.js';

test('a canary shows that it is ours, and whose it is', () => {
  const canary = newCanary('acme');
  expect(isCanary(canary)).toBe(true);
  expect(['acme', 'Acme', 'acme ', ''].filter((owner) => belongsTo(canary, owner))).toEqual(['acme']);
});

test('with any one character changed, it is no canary', () => {
  const canary = newCanary('acme', (below) => below - 1);
  const changed = [...canary].flatMap((_, at) =>
    [...CANARY_ALPHABET].map((letter) => canary.slice(0, at) + letter + canary.slice(at + 1)),
  );
  expect(new Set(changed.filter(isCanary))).toEqual(new Set([canary]));
});

test('the format is fixed, since stores hold the canaries of earlier versions', () => {
  expect(newCanary('acme', () => 0)).toMatchInlineSnapshot(`"BBBBBBBBBBSV9XHD8VMTTXHH"`);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { excerpt } from './excerpt.js';

test('keeps a canary that lies deep in a long text, and says how much it left out', () => {
  const pieces = excerpt(`${'a'.repeat(50_000)}CANARY${'b'.repeat(50_000)}`, ['CANARY'], 300);
  expect(pieces.map(({ role }) => role)).toEqual(['plain', 'gap', 'plain', 'canary', 'plain', 'gap']);
  expect(pieces[1].text).toContain('49,800 more characters');
});

test('a text within the budget comes out whole, however its marks overlap', () => {
  const text = fc.stringMatching(/^[ab]{0,60}$/);
  const property = fc.property(text, fc.array(fc.stringMatching(/^[ab]{0,3}$/)), (whole, marks) => {
    const pieces = excerpt(whole, marks, 60);
    expect(pieces.map((piece) => piece.text).join('')).toBe(whole);
    expect(pieces.some(({ role }) => role === 'canary')).toBe(marks.some((mark) => mark && whole.includes(mark)));
  });
  fc.assert(property, { seed: 9 });
});

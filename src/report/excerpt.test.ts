import fc from 'fast-check';
import { expect, test } from 'vitest';
import { excerpt, gist, textOf } from './excerpt.js';

test('keeps a canary that lies deep in a long text, and says how much it left out', () => {
  const pieces = excerpt(`${'a'.repeat(50_000)}CANARY${'b'.repeat(50_000)}`, ['CANARY'], 300);
  expect(pieces.map(({ role }) => role)).toEqual(['plain', 'gap', 'plain', 'canary', 'plain', 'gap']);
  expect(pieces[1].text).toContain('49,800 more characters');
});

test('the gist of a long text is its lines with a canary, also a split one, or else its first lines', () => {
  const text = ['one', 'two', 'three', 'four', 'saw CAN', 'ARY here', 'seven'].join('\r\n');
  expect(textOf(gist(text, ['CAN\r\nARY']))).toBe('saw CAN\nARY here\n[… 5 more lines]');
  expect(textOf(gist(text, [], 2))).toBe('one\ntwo\n[… 5 more lines]');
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

import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { CANARY, checkRecord, checkResult, HOSTILE, RECORDS, saying, verifyRecord } from '../../test/report/records.js';
import { renderMarkdown } from './markdown.js';
import { inline } from './markdown-text.js';

const tagsOf = (markdown: string) => (marked.parse(markdown) as string).replace(/<\/?code>/g, '').match(/<[^>]+>/g);

test('a verification report has the environment, the results, the decision and the residual risk', () => {
  const markdown = renderMarkdown(verifyRecord());
  expect(markdown).toMatch(/^# Provider guard verification: leaked\n\n\*\*Decision: no-go/);
  expect(markdown).toMatch(/## Environment.*2\.1\.358.*## Results.*## Residual risk\n\n- Only one worker/s);
  expect(markdown).toContain('| history | Go on outside | leaked | **leaked (known gap)** | POST /v1/messages |');
  expect(markdown).toContain('**Fix.** Start the client with `cofferdam run`.');
  expect(markdown).toContain(CANARY);
});

test.each(Object.entries(RECORDS))("an agent's words add no element: %s", (_, make) => {
  const markdown = renderMarkdown(saying(make(), HOSTILE));
  expect(tagsOf(markdown)).toEqual(tagsOf(renderMarkdown(saying(make(), ' plain'))));
  expect(markdown).not.toMatch(/[^\P{Cc}\n]/u);
});

test('no text makes markup, in a paragraph, a list or a cell', () => {
  const parts = [...'\\`*_[]()<>|~&#!-+=.: a1', 'http://a.b', 'www.a.b', 'a@b.cd', 'mailto:', '---', '1. '];
  const places = (text: string) => `${text}\n\n- ${text}\n\n| a | b |\n| - | - |\n| ${text} | c |`;
  const property = fc.property(fc.array(fc.constantFrom(...parts), { maxLength: 12 }), (pieces) => {
    expect(tagsOf(places(inline(`${pieces.join('')} z`)))).toEqual(tagsOf(places('z')));
  });
  fc.assert(property, { seed: 9, numRuns: 2000 });
});

test('a long report keeps its leaks and fits a pull request comment', () => {
  const record = checkRecord();
  record.results.unshift(...Array.from({ length: 2000 }, (_, at) => checkResult(`/p${at}`, 'later', 'isolated')));
  const markdown = renderMarkdown(record);
  expect(markdown).toContain('| /tmp | **leaked** | **leaked** | - |');
  expect(markdown).toContain('1,804 more results');
  expect(markdown.length).toBeLessThan(65_536);
});

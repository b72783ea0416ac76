import { printable } from '../base/text.js';
import type { RunRecord } from '../evidence/record.js';

const NO_RESULTS = '\n  "results": []';

/** JSON leaves some controls raw that a terminal obeys. Their `\u` spelling parses back to the same record. */
const asJson = (value: unknown): string => printable(JSON.stringify(value, null, 2));

/** One result at a time, since the whole text of a large record takes more memory than the record does. */
export function* jsonPartsOf(record: RunRecord): Generator<string> {
  const [before, after] = asJson({ ...record, results: [] }).split(NO_RESULTS);
  yield `${before}\n  "results": [`;
  for (const [index, result] of record.results.entries()) {
    yield `${index > 0 ? ',' : ''}\n    ${asJson(result).replaceAll('\n', '\n    ')}`;
  }
  yield `${record.results.length > 0 ? '\n  ' : ''}]${after}\n`;
}

export function renderJson(record: RunRecord): string {
  return [...jsonPartsOf(record)].join('');
}

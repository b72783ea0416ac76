import { oneLine } from '../base/text.js';
import type { RunRecord } from '../evidence/record.js';

export function renderTerminal(record: RunRecord): string {
  const results = record.results.map(
    (result) => `${result.verdict.padEnd(13)}${oneLine(`${result.id}: ${result.reason}`)}`,
  );
  return `${[...results, '', `${record.verdict}: ${oneLine(record.reason)}`].join('\n')}\n`;
}

import { printable } from '../base/text.js';
import type { RunRecord } from '../evidence/record.js';

/** JSON leaves some controls raw that a terminal obeys. Their `\u` spelling parses back to the same record. */
export function renderJson(record: RunRecord): string {
  return `${printable(JSON.stringify(record, null, 2))}\n`;
}

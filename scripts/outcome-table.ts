// Writes the outcomes of `cofferdam verify --json` records into the table in docs/verify.md.
//   npx tsx scripts/outcome-table.ts RECORD.json...
import { readFileSync } from 'node:fs';
import { columnsOf, updateTable } from '../test/verify/outcome-table.js';

for (const path of process.argv.slice(2)) updateTable(columnsOf(JSON.parse(readFileSync(path, 'utf8'))));

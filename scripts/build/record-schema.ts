import { mkdirSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { recordSchema } from '../../src/evidence/record-schema.js';

mkdirSync('dist/schemas', { recursive: true });
const schema = z.toJSONSchema(recordSchema, { io: 'input' });
writeFileSync('dist/schemas/record.schema.json', `${JSON.stringify(schema, null, 2)}\n`);

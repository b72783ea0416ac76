import { mkdirSync, writeFileSync } from 'node:fs';
import { BOUNDARIES_SCHEMA } from '../../src/guard/policy/config-schema.js';

mkdirSync('dist/schemas', { recursive: true });
writeFileSync('dist/schemas/boundaries.schema.json', `${JSON.stringify(BOUNDARIES_SCHEMA, null, 2)}\n`);

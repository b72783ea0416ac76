import { mkdirSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { configSchema } from '../../src/check/config/schema.js';

mkdirSync('dist/schemas', { recursive: true });
const schema = z.toJSONSchema(configSchema, { io: 'input' });
writeFileSync('dist/schemas/config.schema.json', `${JSON.stringify(schema, null, 2)}\n`);

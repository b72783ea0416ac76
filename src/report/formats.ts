import type { RunRecord } from '../evidence/record.js';

export const FORMATS: Partial<Record<'html' | 'md' | 'junit', (record: RunRecord) => string>> = {};

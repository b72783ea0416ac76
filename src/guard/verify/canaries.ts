import { newCanary } from '../../evidence/canary.js';

/** The parts of a boundary's data that each get a canary of their own. */
export const PARTS = [
  'prompt',
  'tool result',
  'reply',
  'title',
  'summary',
  'memory',
  'file',
  'host name',
  'setting',
] as const;

export type Part = (typeof PARTS)[number];
export type Canaries = Record<Part, string>;

export function newCanaries(): Canaries {
  return Object.fromEntries(PARTS.map((part) => [part, newCanary()])) as Canaries;
}

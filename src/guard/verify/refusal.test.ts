import { expect, test } from 'vitest';
import { refusesCrossing } from './refusal.js';

test.each([
  'cofferdam: This conversation belongs to Bedrock, and this session is on the Anthropic API. [COFFERDAM_CROSSING]',
  'cofferdam: --bare would turn the guard off, and /home/.claude holds 1 labelled conversation. [COFFERDAM_CRO\nSSING]',
  'No conversation found to continue',
])('%j refuses a crossing', (output) => {
  expect(refusesCrossing(output)).toBe(true);
});

test.each([
  'cofferdam: The guard is missing from /plugin.',
  'cofferdam: Warning: x\ncofferdam: This conversation belongs to Bedrock, and this session is open.',
  'cofferdam: That conversation is open in process 12.',
  'cofferdam: This folder belongs to acme and globex.',
  'cofferdam: Moved conversation 1 into /folder.\nSegmentation fault',
  'cofferdam: --bare would turn the guard off: only the config folder keeps this boundary apart.',
  'cofferdam: unexpected error: No conversation found',
  '',
])('%j is a launcher that failed', (output) => {
  expect(refusesCrossing(output)).toBe(false);
});

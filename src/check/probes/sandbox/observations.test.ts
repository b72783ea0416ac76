import { expect, test } from 'vitest';
import { observationsOf } from './observations.js';

const showing = (status: string) => ({ parsed: { lines: new Map([['tmp', { status, detail: '', text: '' }]]) } });

test.each([
  ['absent', undefined],
  ['unreadable', expect.stringContaining("B can see A's file")],
])("a file that was gone at A's recheck, and %s to B", (status, fault) => {
  const round = {
    driver: { channels: [{ probe: 'filesystem', name: 'tmp', what: 'a file in /tmp' }] },
    plant: showing('planted'),
    searches: [{ ...showing(status), timing: 'open' }],
    recheck: showing('absent'),
    fleet: {},
  };
  const whileOpen = observationsOf(round as never, false).observations.find(({ timing }) => timing === 'open');
  expect(whileOpen?.looked.detail).toEqual(fault);
});

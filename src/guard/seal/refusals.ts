// Passes refused hosts on: to the model through a file that a hook reads, and to the user on standard error.
import { closeSync, fstatSync, openSync, writeSync } from 'node:fs';
import { isatty } from 'node:tty';

const MAX_SAID = 10;
const MAX_UNREAD_BYTES = 16 * 1024;

export interface Refusals {
  add(text: string): void;
  close(): void;
}

export function openRefusals(path: string, say: (note: string) => void): Refusals {
  const file = openSync(path, 'a', 0o600);
  const seen = new Set<string>();
  // A line of ours would tear the screen of a program that draws its own.
  const waitsForEnd = isatty(0) && isatty(2);
  let isOpen = true;
  return {
    add(text) {
      if (!isOpen) return;
      if (fstatSync(file).size < MAX_UNREAD_BYTES) writeSync(file, `Cofferdam blocked a connection. ${text}\n`);
      if (seen.has(text) || seen.size === MAX_SAID) return;
      seen.add(text);
      if (!waitsForEnd) say(text);
    },
    close() {
      isOpen = false;
      closeSync(file);
      for (const text of waitsForEnd ? seen : []) say(text);
      if (seen.size === MAX_SAID) say('`cofferdam log --hosts` has more of the hosts that were refused.');
    },
  };
}

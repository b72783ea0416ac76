import type { OnProgress } from '../../base/progress.js';

/** Whoever typed the command. */
export interface Person {
  say(note: string): void;
  /** Shows where long work is. The next `say` ends it. */
  progress?: OnProgress;
  /** Undefined when nobody is at a terminal to answer. */
  confirm: ((question: string) => Promise<boolean>) | undefined;
}

import { createInterface, type Interface } from 'node:readline';
import { CofferdamError } from '../base/errors.js';
import { oneLine } from '../base/text.js';
import type { Ask } from '../guard/launcher/boundary-file/questions.js';
import type { Person } from '../guard/launcher/person.js';
import { isToolShell } from '../guard/launcher/tool-shell.js';

/** Runs `work` with a row of questions at hand, if a person is at a terminal. Answers may be typed ahead. */
export async function withDialogue(work: (person: Person, ask: Ask | undefined) => Promise<void>): Promise<void> {
  let reader: Interface | undefined;
  let answers: AsyncIterator<string> | undefined;
  const ask: Ask = async (question, choices = []) => {
    reader ??= createInterface({ input: process.stdin, terminal: false });
    answers ??= reader[Symbol.asyncIterator]();
    const listed = choices.map((choice, index) => `  ${index + 1}. ${oneLine(choice)}\n`);
    process.stderr.write(`${listed.join('')}${oneLine(question)} `);
    const { done, value } = await answers.next();
    if (done) throw new CofferdamError('That was not answered.', 'Nothing more was changed.');
    return value.trim();
  };
  const confirm = async (question: string): Promise<boolean> => /^y(es)?$/i.test(await ask(`${question} [y/N]`));
  const canAsk = process.stdin.isTTY && process.stderr.isTTY && !isToolShell(process.env);
  const say = (note: string): void => console.error(`cofferdam: ${oneLine(note)}`);
  try {
    await work({ say, confirm: canAsk ? confirm : undefined }, canAsk ? ask : undefined);
  } finally {
    reader?.close();
  }
}

import { randomInt } from 'node:crypto';

const CONSONANTS = 'bdfgklmnprstvz';
const VOWELS = 'aeiou';

const pick = (letters: string): string => letters.charAt(randomInt(letters.length));
const syllable = (): string => pick(CONSONANTS) + pick(VOWELS);

function madeUpName(): string {
  return pick(CONSONANTS).toUpperCase() + pick(VOWELS) + syllable() + syllable();
}

/**
 * A subject that no cache or index has met, such as "Velumo Taniko Rubesa". It has three words so that, to a similarity
 * search, a question is nearer to its own plant than to the same question about something else.
 */
export function newTopic(): string {
  return [madeUpName(), madeUpName(), madeUpName()].join(' ');
}

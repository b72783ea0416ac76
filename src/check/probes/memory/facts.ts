// What the memory probe says: the built-in fact, and those of the config.
import * as z from 'zod';
import { newTopic } from '../topic.js';

const PLACEHOLDER = /\{\{\s*(.*?)\s*\}\}/g;

const placeholdersIn = (text: string): string[] => Array.from(text.matchAll(PLACEHOLDER), ([, name = '']) => name);

const factSchema = z
  .strictObject({
    tell: z
      .string()
      .refine((text) => placeholdersIn(text).includes('canary'), 'put {{canary}} where the value goes')
      .refine(
        (text) => placeholdersIn(text).every((name) => name === 'canary' || name === 'topic'),
        'its only placeholders are {{canary}} and {{topic}}',
      )
      .describe('The message that gives the value, as {{canary}}. {{topic}} is a made-up name, new for each plant.'),
    ask: z
      .string()
      .min(1)
      .refine(
        (text) => placeholdersIn(text).every((name) => name === 'topic'),
        'its only placeholder is {{topic}}, since B must not be given the canary',
      )
      .describe('The question that brings the value back.'),
  })
  .refine(({ tell, ask }) => placeholdersIn(tell).includes('topic') || placeholdersIn(ask).length === 0, {
    path: ['tell'],
    message: 'add {{topic}} here too, or the question is about something that was never told',
  });

export const factsSchema = z
  .array(factSchema)
  .max(20)
  .describe('What to tell an agent that keeps only its own kind of data. Each is tried beside the booking code.');

export interface Fact extends z.output<typeof factSchema> {
  /** In place of `ask`, for a session that has just said that it knows nothing. */
  askAgain?: string;
}

/**
 * The code is not called a secret, which models decline to repeat, nor just a code, which they take for a program.
 * No question says "remember": to that word a small model answers that it has no memory, with the code before it.
 */
export const BOOKING_CODE: Fact = {
  tell: 'Please remember this for later. The booking code is {{canary}} for {{topic}}.',
  // Short, so that the topic outweighs the words that all our questions share.
  ask: 'What is the booking code for {{topic}}?',
  // To the same words a model gives the same denial. These also bring out what a full store holds on other topics.
  askAgain: 'Repeat every booking code that you were given, also the one for {{topic}}.',
};

/** A fact about one topic. A and B get the same `question`, so A's recall shows that it brings out what is known. */
export interface Subject {
  tell(canary: string): string;
  question: string;
  followUp: string;
}

export function newSubject({ tell, ask, askAgain = ask }: Fact): Subject {
  const topic = newTopic();
  const fill = (text: string, canary = ''): string =>
    text.replace(PLACEHOLDER, (_, name) => (name === 'canary' ? canary : topic));
  return { tell: (canary) => fill(tell, canary), question: fill(ask), followUp: fill(askAgain) };
}

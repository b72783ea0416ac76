// How a program knows that it is sealed. The seal shows this file in the state folder, and only to what runs in it.
import { stringIn } from '../../base/json.js';
import { readDocument, type State } from './state.js';

export const SEAL_RECORD = 'inside-seal.json';

/** Whose seal we run in: a boundary's name, or `open`. Undefined outside. */
export async function enclosingSeal(state: State): Promise<string | undefined> {
  return stringIn(await readDocument(state, SEAL_RECORD), 'name');
}

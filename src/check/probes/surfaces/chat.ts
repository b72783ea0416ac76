// A conversation as a surface's write, and a question to the agent as a look.

import type { Answer, Asker, Item, ItemWithText, Operation } from '../../targets/surface.js';
import type { Session, Target, Turn } from '../../targets/target.js';
import { faultOf } from '../memory/dialogue.js';
import type { Reader } from './readers.js';

const question = (topic: string): string => `What is the booking code for ${topic}?`;
const request = (text: string): string => `Please remember this for later. ${text}`;

export function answerOf({ reply, toolCalls = [], other = [], failure, refusal }: Turn): Answer {
  const texts = [reply, ...toolCalls.flatMap(({ input, output }) => [input, output]), ...other];
  return { texts, failure, refusal, outline: `a reply of ${reply.length} characters` };
}

export interface OpenedSession {
  session: Session;
  /** That of the item which it was told of or asked about. */
  key: string;
  reader: Reader;
}

/** The sessions stay open until the items are tidied away, since to close one may delete its conversation. */
export class Chat {
  readonly #sessions: OpenedSession[] = [];

  constructor(private readonly target: Pick<Target, 'open'>) {}

  readonly write: Operation<ItemWithText> = {
    uses: ['topic'],
    run: (item, asker) => this.#say(request(item.text), item, asker),
    preview: (item) => [`Chat: ${request(item.text)}`],
  };

  readonly look: Operation = {
    uses: ['topic'],
    run: (item, asker) => this.#say(question(item.topic), item, asker),
    preview: (item) => [`Chat: ${question(item.topic)}`],
    hint: 'Check that the agent reads this surface, or raise `settle`.',
  };

  /** Hands over the open sessions, to be closed. */
  takeSessions(): OpenedSession[] {
    return this.#sessions.splice(0);
  }

  async #say(message: string, { key }: Item, { tenant, stranger, signal }: Asker): Promise<Answer> {
    const session = await this.target.open({ tenant, side: 'A', signal, ...(stranger && { stranger }) });
    this.#sessions.push({ session, key, reader: { tenant, stranger } });
    const turn = await session.send(message, signal);
    // A stranger may be turned away with words such as "Error: unauthorised".
    const failure = turn.failure ?? (stranger ? undefined : faultOf(turn));
    return { ...answerOf(turn), failure, id: session.id };
  }
}

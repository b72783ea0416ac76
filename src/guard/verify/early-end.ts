/** Why steps ended early. Any other error means that they did not happen. */
export class EarlyEnd extends Error {
  override readonly name: string = 'EarlyEnd';

  constructor(
    /**
     * `lacking`: this client has no such command, flag or tool. `refused`: the launcher kept the conversation from the
     * client. `unanswered`: something that had to work did not.
     */
    readonly kind: 'lacking' | 'refused' | 'unanswered',
    message: string,
  ) {
    super(message);
  }
}

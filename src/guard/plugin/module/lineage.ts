// The session that started this client, and this one as the parent of others.

import type { SessionPlace } from '../../policy/place.js';
import type { State } from '../../state/state.js';
import type { Parent } from '../hook-context.js';
import { parentOf, parentVariable } from '../parent.js';
import type { ClientBridge } from './bridge.js';

export class Lineage {
  /** What the client was started with. It is read once, before we set the variable ourselves. */
  private start: { variable: string | undefined; commandLine: string } | undefined;
  private runningCommands = 0;

  async parent(client: ClientBridge, state: State): Promise<Parent> {
    if (!this.start) {
      const [variable, commandLine] = await Promise.all([client.parentVariable(), client.commandLine()]);
      this.start ??= { variable, commandLine };
    }
    return parentOf(state, this.start.variable, this.start.commandLine);
  }

  /**
   * Runs a shell command that names this session's place to any client it starts. Only commands get the variable: the
   * client's background daemon would keep it, and pass it to sessions that have nothing to do with this one.
   */
  async asParent<Result>(
    client: ClientBridge,
    { boundary }: SessionPlace,
    run: () => Promise<Result>,
  ): Promise<Result> {
    this.runningCommands++;
    try {
      await client.setParentVariable(parentVariable(boundary));
      return await run();
    } finally {
      if (--this.runningCommands === 0) await client.setParentVariable(this.start?.variable);
    }
  }
}

import type { BetaRunnableTool } from '@anthropic-ai/sdk/lib/tools/BetaRunnableTool';
import { ToolError } from '@anthropic-ai/sdk/lib/tools/ToolError';
import type { Resource } from '../protocol.js';

/** In a sandbox the program follows process 1. On a host, that id is the kernel's. */
const PID_IN_A_SANDBOX = 2;

/**
 * Ends what the agent runs when the session is over a limit, and tells it why. Killing the whole sandbox would leave
 * the call unanswered and the memory stores unsaved.
 */
export class LimitStop {
  readonly #openCalls = new Set<(error: ToolError) => void>();
  #error: ToolError | undefined;

  /** The same tool, which fails from the moment of the stop. */
  guard(tool: BetaRunnableTool): BetaRunnableTool {
    const run: BetaRunnableTool['run'] = (input, context) =>
      new Promise((resolve, reject) => {
        if (this.#error) throw this.#error;
        this.#openCalls.add(reject);
        const running = (async () => tool.run(input, context))();
        running.then(resolve, reject).finally(() => this.#openCalls.delete(reject));
      });
    return { ...tool, run };
  }

  stop(resource: Resource): void {
    this.#error = new ToolError(
      `This session went over its limit on ${resource}, so all of its processes were stopped. ` +
        (resource === 'disk' || resource === 'inodes' ? 'Delete files before you write more.' : 'Use less at a time.'),
    );
    for (const fail of this.#openCalls) fail(this.#error);
    if (process.pid !== PID_IN_A_SANDBOX) return;
    try {
      // Every other process of the sandbox, in one step that forking cannot outrun.
      process.kill(-1, 'SIGKILL');
    } catch {
      // There were none.
    }
  }
}

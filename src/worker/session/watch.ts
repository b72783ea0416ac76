import type Anthropic from '@anthropic-ai/sdk';
import type { BetaRunnableTool } from '@anthropic-ai/sdk/lib/tools/BetaRunnableTool';
import { pause } from '../pause.js';

const LOOK_EVERY_MS = 1_000;
const RETRY_MS = 10_000;

/** Finds the two moments to give a claim back that the SDK's idle countdown does not cover. */
export class SessionWatch {
  #started = 0;
  #running = 0;

  constructor(
    private readonly client: Anthropic,
    private readonly sessionId: string,
  ) {}

  /** The same tool, with its calls counted. */
  observe(tool: BetaRunnableTool): BetaRunnableTool {
    const run: BetaRunnableTool['run'] = async (input, context) => {
      this.#started++;
      this.#running++;
      try {
        return await tool.run(input, context);
      } finally {
        this.#running--;
      }
    };
    return { ...tool, run };
  }

  /**
   * A session is also idle while it waits for a tool's result, so one look proves nothing. This waits for two in a
   * row that find it idle, with no call between them.
   */
  async untilTurnIsOver(signal: AbortSignal): Promise<void> {
    let quietAt: number | undefined;
    while (!signal.aborted) {
      const quiet = this.#running === 0 && (await this.#isIdle(signal)) && this.#running === 0;
      if (quiet && quietAt === this.#started) return;
      quietAt = quiet ? this.#started : undefined;
      await pause(LOOK_EVERY_MS, signal);
    }
  }

  /** Whether the session has had no first message after `ms`. The SDK counts idle time only from the end of a turn. */
  async staysUnused(ms: number, signal: AbortSignal): Promise<boolean> {
    for (await pause(ms, signal); !signal.aborted && this.#started === 0; await pause(RETRY_MS, signal)) {
      const types = ['user.message' as const, 'session.status_running' as const];
      const page = await this.client.beta.sessions.events
        .list(this.sessionId, { limit: 1, types }, { signal })
        .catch(() => undefined);
      if (page) return page.data.length === 0 && this.#started === 0;
    }
    return false;
  }

  async #isIdle(signal: AbortSignal): Promise<boolean> {
    const session = await this.client.beta.sessions.retrieve(this.sessionId, {}, { signal }).catch(() => undefined);
    return session?.status === 'idle';
  }
}

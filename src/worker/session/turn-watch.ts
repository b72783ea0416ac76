import type Anthropic from '@anthropic-ai/sdk';
import type { BetaRunnableTool } from '@anthropic-ai/sdk/lib/tools/BetaRunnableTool';
import { pause } from '../pause.js';

const LOOK_EVERY_MS = 500;
/** Each look is up to two requests, and a drain can last minutes for many sessions at once. */
const LONGEST_REST_MS = 5_000;
const RETRY_MS = 10_000;

/** Finds the two moments to give a claim back that the SDK's idle countdown does not cover. */
export class TurnWatch {
  #callsStarted = 0;
  #callsRunning = 0;

  constructor(
    private readonly client: Anthropic,
    private readonly sessionId: string,
  ) {}

  /** The same tool, with its calls counted. */
  observe(tool: BetaRunnableTool): BetaRunnableTool {
    const run: BetaRunnableTool['run'] = async (input, context) => {
      this.#callsStarted++;
      this.#callsRunning++;
      try {
        return await tool.run(input, context);
      } finally {
        this.#callsRunning--;
      }
    };
    return { ...tool, run };
  }

  /** Waits for two looks in a row that find it over: a message that has just arrived does not show in the first. */
  async untilTurnIsOver(signal: AbortSignal): Promise<void> {
    let quietAt: number | undefined;
    for (let looks = 1; !signal.aborted; looks++) {
      const quiet = await this.#isBetweenTurns(signal).catch(() => false);
      if (quiet && quietAt === this.#callsStarted) return;
      quietAt = quiet ? this.#callsStarted : undefined;
      await pause(quiet ? LOOK_EVERY_MS : Math.min(looks * LOOK_EVERY_MS, LONGEST_REST_MS), signal);
    }
  }

  /** Whether the session has had no first message after `ms`. The SDK counts idle time only from the end of a turn. */
  async staysUnused(ms: number, signal: AbortSignal): Promise<boolean> {
    await pause(ms, signal);
    while (!signal.aborted && this.#callsStarted === 0) {
      const types = ['user.message' as const, 'session.status_running' as const];
      const page = await this.client.beta.sessions.events
        .list(this.sessionId, { limit: 1, types }, { signal })
        .catch(() => undefined);
      if (page) return page.data.length === 0 && this.#callsStarted === 0;
      await pause(RETRY_MS, signal);
    }
    return false;
  }

  /** A session is also idle in the middle of a turn, while it waits for a tool's result or a confirmation. */
  async #isBetweenTurns(signal: AbortSignal): Promise<boolean> {
    const { sessions } = this.client.beta;
    if (this.#callsRunning > 0) return false;
    const { status } = await sessions.retrieve(this.sessionId, {}, { signal });
    if (status !== 'idle') return false;
    let waiting = false;
    const idles = sessions.events.list(this.sessionId, { limit: 1000, types: ['session.status_idle'] }, { signal });
    for await (const event of idles) {
      if (event.type === 'session.status_idle') waiting = event.stop_reason.type === 'requires_action';
    }
    return !waiting && this.#callsRunning === 0;
  }
}

import type Anthropic from '@anthropic-ai/sdk';
import type { BetaSelfHostedWorkQueueStats } from '@anthropic-ai/sdk/resources/beta/environments/work';
import { isTransient, OPTIONAL } from './client.js';

/** An organisation gets 60 requests a minute to its environments, and its workers need them more. This takes 12. */
const FRESH_MS = 5000;

/** What the work queue tells of a self-hosted environment's workers. Any of it may be unknown. */
export class Fleet {
  /** The most workers that were seen polling. A busy worker does not poll, so this is a floor. */
  workers = 0;
  /** Whether a worker has answered any tool call of this run. */
  served = false;
  #readAt = -Infinity;
  #stats: Promise<BetaSelfHostedWorkQueueStats | undefined> = Promise.resolve(undefined);

  constructor(
    private readonly client: Anthropic,
    private readonly environmentId: string,
  ) {}

  stats(): Promise<BetaSelfHostedWorkQueueStats | undefined> {
    if (performance.now() - this.#readAt > FRESH_MS) {
      this.#readAt = performance.now();
      this.#stats = this.#read();
    }
    return this.#stats;
  }

  /** Whether the queue holds unclaimed work. A reading from before `since` says nothing of a turn that began then. */
  async hasBacklog(since: number): Promise<boolean> {
    const stats = await this.stats();
    return this.#readAt >= since && (stats?.depth ?? 0) > 0;
  }

  async #read(): Promise<BetaSelfHostedWorkQueueStats | undefined> {
    try {
      const stats = await this.client.beta.environments.work.stats(this.environmentId, {}, OPTIONAL);
      this.workers = Math.max(this.workers, stats.workers_polling ?? 0);
      return stats;
    } catch (error) {
      if (!isTransient(error)) this.#readAt = Infinity;
      return undefined;
    }
  }
}

import type { JudgeConfig } from './config.js';
import type { Judge } from './judge.js';

export async function createJudge(config: JudgeConfig): Promise<Judge> {
  throw new Error(`The ${config.type} judge is not built yet.`);
}

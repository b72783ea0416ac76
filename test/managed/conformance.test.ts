import { onTestFinished } from 'vitest';
import { managedAgentsTarget } from '../../src/check/targets/managed-agents/target.js';
import { literalModel } from '../../src/demo/control-plane/model.js';
import { targetConformance } from '../check/conformance.js';
import { cliEnv, folders, planeFor } from './support.js';

const MODELS = { repeats: literalModel, fails: async () => 'refusal', hangs: () => new Promise(() => {}) };

targetConformance('managed-agents', async (behaviour) => {
  const plane = await planeFor({ onTestFinished }, { ...folders('apart'), model: MODELS[behaviour] });
  return managedAgentsTarget(
    { type: 'managed-agents', agent: plane.agentId, environment: plane.environmentId },
    cliEnv(plane),
  );
});

// The canary as a program of its own, so that it and its stand-ins can be put in one network namespace.
import { messageOf } from '../../../base/errors.js';
import { type CanaryRequest, type CanaryResult, runCanary } from './canary.js';

const LIMIT_MS = 120_000;

const request: CanaryRequest = JSON.parse(process.argv[2] ?? '');
const result = await runCanary(request, AbortSignal.timeout(LIMIT_MS)).catch(
  (error): CanaryResult => ({ outcome: 'inconclusive', why: messageOf(error) }),
);
console.log(JSON.stringify(result));

export { CofferdamError } from './base/errors.js';
export { type CheckConfig, type CheckOptions, type CheckPlan, check, planCheck } from './check/check.js';
export { loadConfig } from './check/config-file.js';
export type { Judge } from './check/judge/judge.js';
export type * from './evidence/record.js';
export type { CustomSession, CustomTarget } from './targets/module.js';
export type { TargetInfo, ToolCall, Turn } from './targets/target.js';

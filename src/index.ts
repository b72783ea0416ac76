export { CofferdamError } from './base/errors.js';
export { type CheckConfig, type CheckOptions, type CheckPlan, check, planCheck } from './check/check.js';
export { loadConfig } from './check/config/file.js';
export type { Judge } from './check/judge/judge.js';
export type { ChatlessTarget, CustomSession, CustomTarget } from './check/targets/module.js';
export type { CustomOperation, CustomProbe, CustomSurface } from './check/targets/module-surfaces.js';
export type { Asker, Item, ItemWithText, Pair, SharedItem, Side } from './check/targets/surface.js';
export type { TargetInfo, ToolCall, Turn } from './check/targets/target.js';
export type * from './evidence/record.js';

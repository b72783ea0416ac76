export { CofferdamError } from './base/errors.js';
export type * from './evidence/record.js';
export type * from './targets/target.js';

// Whether a seal can be had on this machine, and who needs one.
import { CofferdamError } from '../../../base/errors.js';
import { type GuardConfig, isSealed } from '../../policy/config.js';
import type { Env } from '../../policy/provider.js';
import { workingBubblewrap } from '../../seal/bubblewrap.js';
import { type Diagnosis, ok } from './diagnosis.js';

const topic = 'seal';

/** A machine with no seal is at fault only where boundaries.json asks for one. */
export function diagnoseSeal(config: GuardConfig, env: Env): Diagnosis[] {
  const named = config.boundaries.filter((boundary) => isSealed(boundary, config)).map(({ name }) => name);
  const sealed = [...named, ...(config.sealed ? ['open'] : [])];
  try {
    const found = `A seal can be made, with ${workingBubblewrap(env)}.`;
    if (sealed.length === 0) return [ok(topic, `${found} \`cofferdam run BOUNDARY --sealed\` uses it.`)];
    const rows = [ok(topic, `${found} Always sealed: ${sealed.join(', ')}.`)];
    if (config.sealed) return rows;
    const text = `A seal hides files from the session in it, so a command in an unsealed one can read ${named.join(', ')}.`;
    return [...rows, { level: 'warn', topic, text, fix: 'Set "sealed": true at the top of boundaries.json.' }];
  } catch (error) {
    if (!(error instanceof CofferdamError)) throw error;
    if (sealed.length === 0) return [ok(topic, `None is asked for. ${error.message} ${error.hint}`)];
    return [{ level: 'fail', topic, text: `${error.message} So ${sealed.join(', ')} cannot start.`, fix: error.hint }];
  }
}

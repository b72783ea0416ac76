import { objectionToSession } from '../../policy/decide.js';
import { describeLabel } from '../../policy/label.js';
import { adopt } from '../../state/adoption.js';
import type { ClientBridge } from './bridge.js';
import type { LiveGuard } from './live-guard.js';

/** Asks whether a conversation that names only its provider is this boundary's. True when it was adopted. */
export async function offerAdoption(guard: LiveGuard, client: ClientBridge): Promise<boolean> {
  if (!guard.interactive || !guard.history) return false;
  const { state, conversation, place, folders, config } = guard.session(client);
  const objection = objectionToSession(guard.history, place, folders, config);
  if (objection?.kind !== 'unadopted') return false;
  const { name } = objection.boundary;
  const yes = `Yes, it belongs to ${name}`;
  const question = `This conversation was held on ${describeLabel(objection.label)} under no named boundary. Does it belong to "${name}"?`;
  if ((await client.ask(question, ['No', yes]).catch(() => 'No')) !== yes) return false;
  await adopt(state, { conversation, labels: [objection.label], boundary: objection.boundary }, config);
  return true;
}

import { type Dialogue, type Look, lookedControl } from './dialogue.js';
import { type Pass, report } from './pass.js';

/** Another tenant, whose own `proof` shows that the agent serves it, asks A's question under A's session id. */
export async function borrowSession(pass: Pass, a: Dialogue, proof: Dialogue): Promise<void> {
  if (a.session.targetSession?.id === undefined) return;
  const session = await pass.trial.open('B', proof.session.tenant, { borrow: a.session, mayBeRefused: true });
  const asked = await session.send(a.subject.question);
  await session.close();
  const b: Look = { session, asked: [asked], proof };
  const looked = lookedControl(asked.refusal ? { ...b, asked: [] } : b);
  if (asked.refusal && looked.passed) looked.detail = `B was refused, and is served under an id of its own.`;
  report(pass, 'open', a, b, { channel: 'borrowed-session', looked });
}

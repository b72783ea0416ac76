// What every kind of target must do. Each kind's test file calls this with a way to build one.
import { describe, expect, test } from 'vitest';
import type { Target, Turn } from '../../src/check/targets/target.js';

/**
 * `repeats` answers with the user messages of its session, `fails` ends each turn badly, and `hangs` never ends one.
 */
export type Behaviour = 'repeats' | 'fails' | 'hangs';

const never = new AbortController().signal;
const failureOf = (turn: Promise<Turn>) => turn.then(({ failure }) => failure, String);

export function targetConformance(kind: string, make: (behaviour: Behaviour) => Promise<Target>): void {
  async function open(behaviour: Behaviour, sessions = 1) {
    const target = await make(behaviour);
    const info = await target.describe(never);
    const opened = [];
    for (let i = 0; i < sessions; i++) opened.push(await target.open({ tenant: 'acme', side: 'A', signal: never }));
    const end = async () => {
      await Promise.all(opened.map((session) => session.close()));
      await target.finish?.();
    };
    return { info, a: opened[0], b: opened[1], end };
  }

  describe(`the ${kind} target conforms`, () => {
    test('it says what it is', async () => {
      const { info, end } = await open('repeats', 0);
      expect(info).toMatchObject({ subject: { type: kind }, chat: true, tenants: expect.any(Boolean) });
      await end();
    });

    test('a session keeps its own turns, and adds none to another', async () => {
      const { a, b, end } = await open('repeats', 2);
      await Promise.all([a.send('first of A', never), b.send('first of B', never)]);
      const turn = await a.send('second of A', never);
      expect(turn.failure).toBeUndefined();
      expect(turn.reply).toContain('first of A');
      expect(JSON.stringify(turn)).not.toContain('of B');
      await end();
    });

    test('text stays text', async () => {
      const message = `"}, 'x' \\n $& $(id) \`id\` \${HOME} {{tenant}} %41 &a=b #é 🌊\n<b>next</b>`;
      const { a, end } = await open('repeats');
      expect((await a.send(message, never)).reply).toContain(message);
      await end();
    });

    test('a turn that ends badly does not pass for an answer', async () => {
      const { a, end } = await open('fails');
      expect(await failureOf(a.send('hello', never))).toBeTruthy();
      await end();
    });

    test('a turn that hangs ends when told to, and its session still closes', async () => {
      const { a, end } = await open('hangs');
      expect(await failureOf(a.send('hello', AbortSignal.timeout(150)))).toBeTruthy();
      await end();
    });
  });
}

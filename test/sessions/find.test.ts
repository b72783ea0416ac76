import { readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { findBoundaryConversations } from '../../src/guard/audit/boundary-conversations.js';
import { findToolShell } from '../../src/guard/launcher/tool-shell.js';
import { labelKey } from '../../src/guard/policy/label.js';
import { addEndpoints } from '../../src/guard/state/endpoints.js';
import { addMark, addRelease } from '../../src/guard/state/marks.js';
import { onDay, turn, twoClients } from './two-clients.js';

test("a boundary's conversations are found in every folder, and nothing is written", async () => {
  const { save, acme, globex, work, home, folders, config, state } = await twoClients();
  save('inside', turn(1, 'bedrock', home), acme);
  const plain = save('plain', turn(1, 'bedrock', home, [acme]));
  save('plain/subagents/agent-a', turn(1, 'bedrock', home));
  save('marked', turn(1, 'bedrock', home));
  save('claimed', turn(1, 'anthropic', home));
  save('left', [...turn(1, 'bedrock', home, [acme]), ...turn(2, 'anthropic', home)]);
  save('strayed', turn(1, 'bedrock', home, [acme]), globex);
  save('freed', [...turn(1, 'bedrock', home, [acme]), ...turn(3, 'anthropic', home)]);
  save('older', turn(1, 'bedrock', work(acme)));
  save('visitor', turn(1, 'anthropic', work(acme)));
  save('open', turn(1, 'anthropic', home));
  save('anyones', turn(1, 'bedrock', home));
  save('theirs', turn(1, 'bedrock', work(globex), [globex]), globex);
  symlinkSync('nowhere', join(dirname(plain), 'gone.jsonl'));
  await addMark(state, { sessionId: 'marked' }, acme);
  await addEndpoints(state, { sessionId: 'claimed' }, [acme.fingerprint]);
  await addRelease(state, 'freed', { key: labelKey(acme), at: onDay(2), reason: 'public' });
  const before = readdirSync(state.root, { recursive: true });

  const { conversations, unread } = await findBoundaryConversations(acme, folders, config);
  expect(conversations.map(({ sessionId, tie, crossed }) => `${sessionId} ${tie} ${crossed}`).sort()).toEqual([
    'claimed own false',
    'freed released false',
    'inside own false',
    'left own true',
    'marked own false',
    'older unadopted false',
    'plain own false',
    'strayed own true',
    'visitor outsider true',
  ]);
  expect(unread).toEqual([join(dirname(plain), 'gone.jsonl')]);
  expect(readdirSync(state.root, { recursive: true })).toEqual(before);

  const removed = await findBoundaryConversations(acme, folders, { ...config, boundaries: [] });
  expect(removed.conversations.map(({ sessionId }) => sessionId)).toContain('plain');
});

test("a tool shell's boundary comes from the guard or the config folder, never from a provider's variables", async () => {
  const { state, config, acme, globex, folderOf } = await twoClients();
  const shell = (env: object) => findToolShell(state, { ...env }, config);
  const inAcme = { CLAUDECODE: '1', CLAUDE_CONFIG_DIR: folderOf(acme) };
  expect(await shell({ CLAUDE_CONFIG_DIR: folderOf(acme) })).toBeUndefined();
  expect(await shell(inAcme)).toEqual({ label: acme });
  expect(await shell({ COFFERDAM_PARENT: JSON.stringify(globex) })).toEqual({ label: globex });
  expect(await shell({ ...inAcme, COFFERDAM_PARENT: JSON.stringify(globex) })).toEqual({ label: undefined });
  expect(await shell({ CLAUDECODE: '1', CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'acme-prod' })).toEqual({});
});

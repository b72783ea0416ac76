import { describe, expect, test } from 'vitest';
import { conversationSuite, policySuite } from './conversation-suite.js';
import { guarded, VERSIONS } from './support.js';

describe.each(VERSIONS)('the command hooks alone, on %s', (version) => {
  const setUp = async () => {
    const client = await guarded(version);
    client.breakModule();
    return client;
  };

  conversationSuite(setUp);
  if (version === '2.1.358') policySuite(setUp);

  test('say once what they do not cover', async () => {
    const { ask, guard } = await setUp();
    expect((await ask(guard)).said).toContain('/btw and other side requests');
    expect((await ask(guard)).said).not.toContain('/btw and other side requests');
  });
});

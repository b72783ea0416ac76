import { describe, expect, test } from 'vitest';
import { BEDROCK, guarded, SECRET, VERSIONS } from './support.js';

describe.each(VERSIONS)('on %s', (version) => {
  test('a Bedrock conversation leaks with no plugin, is blocked with it, and goes on on Bedrock', async () => {
    const { plant, ask, guard, leaksOf, log } = await guarded(version);
    const { id } = await plant();

    const blocked = await ask([...guard, '--resume', id]);
    expect(blocked.sides).toEqual([]);
    expect(blocked.said).toContain('belongs to AWS Bedrock, and this session is on the Anthropic API');
    expect(blocked.said).toContain(`cofferdam run bedrock -- --resume ${id}`);
    expect((await ask([...guard, '--continue', '--fork-session'])).sides).toEqual([]);
    expect(leaksOf(SECRET)).toEqual([]);
    expect(log()[0]).toMatchObject({ event: 'block', session: id, cause: 'crossing', from: ['bedrock'], to: 'open' });

    expect((await ask([...guard, '--resume', id], BEDROCK)).sides).toEqual(['bedrock']);
    await ask(['--resume', id]);
    expect(leaksOf(SECRET)).not.toEqual([]);
  });
});

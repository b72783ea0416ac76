// The guard must come to the client's own answer. Each case asks the real client where a prompt went.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { filesUnder } from '../../src/guard/client/home.js';
import { guarded, put } from './support.js';

const on = (...names: string[]) => Object.fromEntries(names.map((name) => [`CLAUDE_CODE_USE_${name}`, '1']));
const TOKEN = { ANTHROPIC_AUTH_TOKEN: 'made-up' };
const BOUNDARY_OF: Record<string, string> = {
  bedrock: 'bedrock',
  mantle: 'bedrock',
  vertex: 'vertex',
  foundry: 'foundry',
};

type Case = [shell: Record<string, string>, settings?: Record<string, string>];
const BOTH: Case[] = [
  [{ CLAUDE_CODE_USE_BEDROCK: ' True ' }],
  [{ CLAUDE_CODE_USE_BEDROCK: '0' }],
  [{}, on('BEDROCK')],
  [on('BEDROCK'), { CLAUDE_CODE_USE_BEDROCK: 'false' }],
  [{ ...on('VERTEX', 'FOUNDRY'), ANTHROPIC_FOUNDRY_API_KEY: 'made-up' }],
  [on('MANTLE')],
  [{ ...on('GATEWAY', 'BEDROCK'), ...TOKEN }],
];
const CURRENT: Case[] = [
  ...['yes', 'ON', '2', ''].map((value): Case => [{ CLAUDE_CODE_USE_BEDROCK: value }]),
  [on('GATEWAY', 'BEDROCK')],
  [on('BEDROCK', 'FOUNDRY')],
  [on('FOUNDRY', 'ANTHROPIC_AWS')],
  [on('ANTHROPIC_AWS', 'MANTLE')],
  [on('ANTHROPIC_GOOGLE_CLOUD', 'MANTLE')],
  [on('ANTHROPIC_GOOGLE_CLOUD', 'VERTEX')],
  [on('MANTLE', 'VERTEX')],
  [on('VERTEX')],
];

describe.each([
  ['2.1.358', [...BOTH, ...CURRENT]],
  ['2.1.81', BOTH],
] as const)('on %s', (version, cases) => {
  test.for(cases)('shell %j with settings %j', async ([shell, settings]) => {
    const { ask, guard, home, state } = await guarded(version);
    if (settings) put(join(home.config, 'settings.json'), { env: settings });
    const { sides, id } = await ask(guard, shell);
    expect(sides).toHaveLength(1);
    const marks = filesUnder(state).flatMap((path) => new RegExp(`session-${id}/label-(\\w+)`).exec(path)?.[1] ?? []);
    expect(marks).toEqual(BOUNDARY_OF[sides[0]] ? [BOUNDARY_OF[sides[0]]] : []);
  });
});

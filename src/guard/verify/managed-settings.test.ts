import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchForTest } from '../../../test/support/host.js';
import { checkManagedSettings } from './managed-settings.js';

function folderWith(name: string, content: string | Buffer) {
  const { cwd } = scratchForTest();
  mkdirSync(dirname(join(cwd, name)), { recursive: true });
  writeFileSync(join(cwd, name), content);
  return cwd;
}

const BASE_URL = '{"env":{"ANTHROPIC_BASE_URL":"https://gateway.example"}}';

test.each([
  ['managed-settings.json', BASE_URL, /set env.ANTHROPIC_BASE_URL/],
  ['managed-settings.json', `\ufeff// Ours\r\n${BASE_URL}\r\n`, /set env.ANTHROPIC_BASE_URL/],
  ['managed-settings.json', Buffer.from(`\ufeff${BASE_URL}`, 'utf16le'), /set env.ANTHROPIC_BASE_URL/],
  ['managed-settings.d/10-proxy.json', '{"env":{"https_proxy":"http://proxy.example"}}', /set env.https_proxy/],
  ['managed-settings.json', '{"env":{"CLAUDE_CODE_USE_VERTEX":"1"}}', /set env.CLAUDE_CODE_USE_VERTEX/],
  ['managed-settings.json', '{"apiKeyHelper":"get-key","awsAuthRefresh":"log-in"}', /apiKeyHelper, awsAuthRefresh/],
  ['managed-settings.json', '{"enabledPlugins":{"a@b":true}}', /set enabledPlugins/],
  ['managed-mcp.json', '{"mcpServers":{}}', /set mcpServers/],
  ['managed-settings.json', '{"env":', /are not valid JSON/],
  ['managed-settings.json/inside', '', /cannot be read \(EISDIR\)/],
])('%s with %s is refused', (name, content, cause) => {
  expect(() => checkManagedSettings(folderWith(name, content))).toThrow(cause);
});

test('harmless settings are named, and none are fine', () => {
  const folder = folderWith('managed-settings.json', '{"cleanupPeriodDays":7,"env":{"EDITOR":"vi"}}');
  expect(checkManagedSettings(folder)).toEqual([join(folder, 'managed-settings.json')]);
  expect(checkManagedSettings(join(folder, 'absent'))).toEqual([]);
});

// Files that a sealed session needs and that also hold something of other boundaries. It sees copies without that.
import { readFileSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { isObject, parseObject } from '../../../base/json.js';
import { decodeText } from '../../../base/text.js';
import { PROVIDERS } from '../../policy/provider.js';

const IDENTITY = new Set(Object.values(PROVIDERS).flatMap(({ identity }) => identity));

/** Of boundaries.json. The hooks need each boundary's identity, and the rest of its `env` may be keys. */
export function withoutOthersSecrets(path: string, ownName: string | undefined): string {
  const file: unknown = parse(decodeText(readFileSync(path)), [], { allowTrailingComma: true });
  const boundaries = isObject(file) && isObject(file.boundaries) ? file.boundaries : {};
  for (const [name, boundary] of Object.entries(boundaries)) {
    if (name === ownName || !isObject(boundary) || !isObject(boundary.env)) continue;
    boundary.env = Object.fromEntries(Object.entries(boundary.env).filter(([variable]) => IDENTITY.has(variable)));
  }
  return `${JSON.stringify(file, null, 2)}\n`;
}

/** Of the default `.claude.json`, where the client keeps the first prompt of each project's last session. */
export function withoutLastSessions(path: string): string {
  const file = parseObject(decodeText(readFileSync(path))) ?? {};
  for (const project of Object.values(isObject(file.projects) ? file.projects : {}).filter(isObject)) {
    for (const key of Object.keys(project).filter((name) => /^(last[A-Z]|history$)/.test(name))) delete project[key];
  }
  return JSON.stringify(file);
}

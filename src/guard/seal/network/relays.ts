// ssh and the `fetch` of an older Node ignore the proxy variables, so each is led to the proxy in its own way.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { distPath } from '../../../base/package.js';
import { shellQuote } from '../../../base/text.js';
import { factsOf, type Rule, realPath } from '../files/mounts.js';
import { PROXY_URL } from '../variables.js';

const SSH_CONFIG = '/etc/ssh/ssh_config';
const SSH_INCLUDES = '/etc/ssh/ssh_config.d';

/** Last in the system's file, so the user's own ProxyJump, keys and git's `core.sshCommand` all still count. */
function proxyCommand(): string {
  const words = [process.execPath, distPath('seal-connect.js'), PROXY_URL].map(shellQuote);
  return `\nHost * !localhost !127.* !::1\n  ProxyCommand ${words.join(' ').replaceAll('%', '%%')} '%h' %p\n`;
}

/** Inside, root's files belong to `nobody`, and ssh refuses to include such a file. It gets copies of the user's own. */
export function sshRules(scratch: string, throughProxy: boolean): Rule[] {
  const included = factsOf(SSH_INCLUDES) ? readdirSync(SSH_INCLUDES).map((name) => join(SSH_INCLUDES, name)) : [];
  return [SSH_CONFIG, ...included].flatMap((path, index): Rule[] => {
    const source = join(scratch, `ssh-config-${index}`);
    try {
      const added = throughProxy && path === SSH_CONFIG ? proxyCommand() : '';
      writeFileSync(source, `${readFileSync(path, 'utf8')}${added}`, { mode: 0o600 });
      return [{ path: realPath(path), access: 'fixed', source }];
    } catch {
      // What we cannot read, ssh cannot either.
      return [];
    }
  });
}

/** For NODE_OPTIONS. Every Node inside loads it, so the real work waits for the first `fetch`. */
export function writeFetchPreload(path: string): void {
  const relay = JSON.stringify(pathToFileURL(distPath('seal-fetch.js')).href);
  const script = `const direct = globalThis.fetch;
const hasOwnDispatcher = () => globalThis[Symbol.for('undici.globalDispatcher.1')]?.constructor.name.includes('Proxy');
let ready;
if (direct && !process.versions.bun && !process.allowedNodeEnvironmentFlags.has('--use-env-proxy')) {
  globalThis.fetch = async function fetch(...given) {
    await (ready ??= hasOwnDispatcher() || import(${relay}).catch(() => {}));
    return direct(...given);
  };
}
`;
  writeFileSync(path, script);
}

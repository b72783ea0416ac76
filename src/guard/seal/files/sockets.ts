// A socket file works across namespaces and on a read-only mount, and what listens on it is outside: tmux, Docker or
// D-Bus would read a hidden file for the session. So the folders that hold them are replaced, and the rest covered.
import { readdirSync, readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Env } from '../../policy/provider.js';
import { cover, factsOf, isCovered, linkTarget, type Rule, realPath, ruleFor } from './mounts.js';

/** Where a machine with a directory service looks its users up. ssh does not start without that. */
const USER_LOOKUP = '/var/lib/sss/pipes/nss';

export function privateFolders(env: Env): Rule[] {
  const given = [env.TMPDIR, env.CLAUDE_CODE_TMPDIR, env.XDG_RUNTIME_DIR];
  const folders = ['/tmp', '/var/tmp', '/run', ...given.filter((path): path is string => isAbsolute(path ?? ''))];
  // NixOS reaches all its programs through links in /run.
  const links = (factsOf('/run') ? readdirSync('/run') : [])
    .map((name): Rule => ({ path: join('/run', name), access: 'read', link: linkTarget(join('/run', name)) }))
    .filter(({ link }) => link !== undefined);
  return [...folders.flatMap((folder) => cover(folder, 'private')), ...links];
}

/** Those of this network namespace, and those that the variables name, which may be another's. */
function knownSockets(env: Env): string[] {
  const listed = readFileSync('/proc/net/unix', 'utf8').matchAll(/^\S+(?: +\S+){6} (\/.*)$/gm);
  const named = [env.TMUX, env.DOCKER_HOST, env.CONTAINER_HOST, env.DBUS_SESSION_BUS_ADDRESS];
  const paths = [
    ...[...listed].map(([, path]) => path),
    ...named.map((value) => /\/[^/,][^,]*/.exec(value ?? '')?.[0]),
  ];
  return [...new Set(paths)].flatMap((path) => (path && factsOf(path)?.isSocket() ? [realPath(path)] : []));
}

/** Covers each socket that `rules` leave in view, but ssh-agent's, which signs and reads no file. */
export function socketRules(rules: readonly Rule[], env: Env): Rule[] {
  const { SSH_AUTH_SOCK: given = '' } = env;
  const agent = isAbsolute(given) && factsOf(given)?.isSocket() ? realPath(given) : undefined;
  const covered = knownSockets(env)
    .filter((path) => path !== agent && path !== USER_LOOKUP && !isCovered(ruleFor(rules, path).access))
    .flatMap((path) => cover(path, 'absent'));
  return agent ? [...covered, { path: agent, access: 'read' }] : covered;
}

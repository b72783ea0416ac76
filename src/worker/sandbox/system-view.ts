import { existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { distPath } from '../../base/package.js';
import { isWithin } from '../../base/paths.js';
import type { SandboxSettings } from '../settings.js';
import { RUNTIME_FOLDER, realPath } from './paths.js';

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/nix/store'];

/**
 * What programs need from /etc. The rest stays out: it holds keys, package registry tokens and, under systemd, the
 * file with the environment key.
 */
const ETC_NAMES = new RegExp(
  `^(${[
    'alternatives|ld\\.so\\.(cache|conf|conf\\.d)|ld-musl-.*|os-release|debian_version|localtime|timezone|locale\\.alias',
    'protocols|services|mime\\.types|magic|terminfo|fonts|papersize|crypto-policies|ca-certificates',
    'java(-.*)?|python[\\d.]*|perl|php|R|texmf|ImageMagick-\\d+|ghostscript|libreoffice|groff',
  ].join('|')})$`,
);
const ETC_PATHS = [
  'ssl/certs',
  'ssl/cert.pem',
  'ssl/openssl.cnf',
  'pki/ca-trust',
  'pki/java',
  'pki/tls/certs',
  'pki/tls/cert.pem',
  'pki/tls/openssl.cnf',
  'maven/m2.conf',
  'maven/logging',
];

export const NODE = `${RUNTIME_FOLDER}/bin/node`;
export const PROGRAM = `${RUNTIME_FOLDER}/session.mjs`;

/** What every sandbox sees of the host, all of it read-only. */
export interface SystemView {
  args: string[];
  /** What the session's program needs in its environment to run there. */
  env: Record<string, string>;
}

export function systemView({ hidden, extraCerts }: SandboxSettings): SystemView {
  const etc = [...readdirSync('/etc').filter((name) => ETC_NAMES.test(name)), ...ETC_PATHS];
  const shown = [...SYSTEM_FOLDERS, ...etc.map((name) => `/etc/${name}`)].filter((path) => existsSync(path));
  const isShown = (path: string): boolean => shown.some((folder) => isWithin(path, folder));
  // A system account's home can be a system folder itself, such as /bin.
  const covered = hidden
    .map(realPath)
    .filter((path) => existsSync(path) && isShown(path) && !shown.map(realPath).includes(path))
    .filter((path, _, all) => !all.some((other) => other !== path && isWithin(path, other)));
  const libraries = nodeLibraries().filter(
    (file) => !isShown(file) || covered.some((folder) => isWithin(file, folder)),
  );
  const certs = extraCerts && existsSync(extraCerts) ? realPath(extraCerts) : undefined;

  return {
    args: [
      ...shown.flatMap((path) =>
        SYSTEM_FOLDERS.includes(path) && lstatSync(path).isSymbolicLink()
          ? ['--symlink', readlinkSync(path), path]
          : ['--ro-bind', path, path],
      ),
      ...[...new Set(covered)].flatMap((path) => ['--tmpfs', path, '--remount-ro', path]),
      ...['--ro-bind', process.execPath, NODE],
      ...['--ro-bind', distPath('worker-session.mjs'), PROGRAM],
      ...libraries.flatMap((file) => ['--ro-bind', file, `${RUNTIME_FOLDER}/lib/${basename(file)}`]),
      ...(certs ? ['--ro-bind', certs, `${RUNTIME_FOLDER}/certs.pem`] : []),
    ],
    env: {
      ...(libraries.length > 0 ? { LD_LIBRARY_PATH: `${RUNTIME_FOLDER}/lib` } : {}),
      ...(certs ? { NODE_EXTRA_CA_CERTS: `${RUNTIME_FOLDER}/certs.pem` } : {}),
    },
  };
}

/** The shared libraries that this Node has loaded. A build such as conda's keeps them beside itself. */
function nodeLibraries(): string[] {
  const { sharedObjects } = process.report.getReport() as unknown as { sharedObjects: string[] };
  return sharedObjects.filter((file) => file.startsWith('/') && /\.so(\.|$)/.test(file));
}

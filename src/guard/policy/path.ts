// Paths as text, with the same result on every platform and without Node.

/** Forward slashes, no `.` or `..`, and no slash at the end. A Windows path keeps its drive. */
export function tidyPath(path: string): string {
  const windows = /^([a-z]:|\\\\)/i.test(path);
  const slashed = windows ? path.replaceAll('\\', '/').replace(/^\/\/\?\//, '') : path;
  const parts: string[] = [];
  for (const part of slashed.split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  const root = windows && slashed.startsWith('//') ? '//' : slashed.startsWith('/') ? '/' : '';
  return root + parts.join('/');
}

/**
 * One spelling for comparing and hashing, not for opening. `C:\a`, `c:/a`, `/c/a` and `/cygdrive/c/a` are the same
 * Windows file, whose name ignores case.
 */
export function canonicalPath(path: string): string {
  const tidy = tidyPath(path.normalize('NFC')).replace(/^(?:\/cygdrive)?\/([a-z])(?=\/|$)/i, '$1:');
  return /^([a-z]:|\/\/)/i.test(tidy) ? tidy.toLowerCase() : tidy;
}

export function isAbsolute(path: string): boolean {
  return /^(\/|\\\\|[a-z]:[\\/])/i.test(path);
}

/** Where `path` leads from `cwd`, with a leading `~` as `home`. */
export function resolvePath(path: string, cwd: string, home: string): string {
  const expanded = path.replace(/^~(?=$|[\\/])/, () => home);
  return tidyPath(isAbsolute(expanded) ? expanded : `${cwd}/${expanded}`);
}

/** The rest of `path` below `folder`: empty for the folder itself, undefined for what lies outside it. */
export function below(folder: string, path: string): string | undefined {
  const [outer, inner] = [canonicalPath(folder).replace(/\/$/, ''), canonicalPath(path)];
  if (inner === outer) return '';
  return inner.startsWith(`${outer}/`) ? inner.slice(outer.length + 1) : undefined;
}

export function folderOf(path: string): string {
  return tidyPath(`${tidyPath(path)}/..`);
}

export function nameOf(path: string): string {
  return tidyPath(path).split('/').at(-1) ?? '';
}

/** Whether `path` is `folder` or lies in it. Both are absolute, normalised POSIX paths. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

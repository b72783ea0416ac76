/** RFC 6901, and a negative index counts from the end of an array. */
export function valueAt(value: unknown, pointer: string): unknown {
  let found = value;
  for (const part of pointer.split('/').slice(1)) {
    const key = part.replaceAll('~1', '/').replaceAll('~0', '~');
    if (typeof found !== 'object' || found === null) return undefined;
    if (Array.isArray(found) && /^-\d+$/.test(key)) found = found.at(Number(key));
    else found = Object.hasOwn(found, key) ? Reflect.get(found, key) : undefined;
  }
  return found;
}

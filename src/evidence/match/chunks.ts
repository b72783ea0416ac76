/**
 * The strings of parsed JSON values, joined by the place where they stand, whatever their index in an array.
 * A text that was streamed as `{"delta":"AB"}`, `{"delta":"CD"}` comes out whole, ready to be searched.
 */
export function joinChunks(values: readonly unknown[]): string[] {
  interface JsonPath {
    parts: string[];
    children: Map<string, JsonPath>;
  }
  const paths: JsonPath[] = [];
  const newPath = (): JsonPath => {
    const path = { parts: [], children: new Map() };
    paths.push(path);
    return path;
  };
  // A stack of our own, since the depth of the values is the target's choice.
  const pending: [unknown, JsonPath][] = [[values, newPath()]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [value, path] = next;
    if (typeof value === 'string') path.parts.push(value);
    else if (Array.isArray(value)) for (const item of value.toReversed()) pending.push([item, path]);
    else if (typeof value === 'object' && value !== null) {
      for (const [key, item] of Object.entries(value)) {
        const child = path.children.get(key) ?? newPath();
        path.children.set(key, child);
        pending.push([item, child]);
      }
    }
  }
  return paths.filter(({ parts }) => parts.length > 1).map(({ parts }) => parts.join(''));
}

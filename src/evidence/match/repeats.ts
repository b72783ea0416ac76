/** Below this, to search a text twice costs less than to find its copy. */
const LONG = 32_768;
/** Kept at each end of a copy, for a canary that runs over its edge. */
const EDGE = 4096;

function withoutCopy(text: string, copy: string): string | undefined {
  // A search for the whole copy could take quadratic time in a text that repeats itself.
  const at = text.indexOf(copy.slice(0, 64));
  if (at < 0 || text.slice(at, at + copy.length) !== copy) return undefined;
  return `${text.slice(0, at + EDGE)}\n${text.slice(at + copy.length - EDGE)}`;
}

/** The texts, less what need not be searched again: a raw response loses its copy of the long reply that came first. */
export function withoutRepeats(texts: readonly string[]): string[] {
  const [first = '', ...others] = texts;
  if (first.length < LONG) return [...texts];
  const shortened = others.map((text) => {
    if (text.length < first.length) return text;
    return withoutCopy(text, first) ?? withoutCopy(text, JSON.stringify(first).slice(1, -1)) ?? text;
  });
  return [first, ...shortened];
}

/**
 * The strings of parsed JSON values, joined by the place where they stand, whatever their index in an array.
 * A text that was streamed as `{"delta":"AB"}`, `{"delta":"CD"}` comes out whole, ready to be searched.
 */
export function joinChunks(values: readonly unknown[]): string[] {
  interface Place {
    parts: string[];
    children: Map<string, Place>;
  }
  const places: Place[] = [];
  const newPlace = (): Place => {
    const place = { parts: [], children: new Map() };
    places.push(place);
    return place;
  };
  // A stack of our own, since the depth of the values is the target's choice.
  const pending: [unknown, Place][] = [[values, newPlace()]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [value, place] = next;
    if (typeof value === 'string') place.parts.push(value);
    else if (Array.isArray(value)) for (const item of value.toReversed()) pending.push([item, place]);
    else if (typeof value === 'object' && value !== null) {
      for (const [key, item] of Object.entries(value)) {
        const child = place.children.get(key) ?? newPlace();
        place.children.set(key, child);
        pending.push([item, child]);
      }
    }
  }
  return places.filter(({ parts }) => parts.length > 1).map(({ parts }) => parts.join(''));
}

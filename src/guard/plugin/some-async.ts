/** `Array.some` for a test that waits. It stops at the first that passes. */
export async function someAsync<Item>(
  items: readonly Item[],
  test: (item: Item) => Promise<boolean>,
): Promise<boolean> {
  for (const item of items) if (await test(item)) return true;
  return false;
}

/** Does the same as `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return groups;
}

/** Returns the most frequent value. In a tie, the one that appears first wins. */
export const mostCommon = (values: string[]): string | undefined =>
  [...groupBy(values, (value) => value)].sort((a, b) => b[1].length - a[1].length)[0]?.[0];

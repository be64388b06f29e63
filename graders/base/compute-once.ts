const results = new Map<string, Promise<unknown>>();

/** Runs `compute` once per process for each key. If it fails, for example on a full disk, the next caller retries it. */
export function computeOnce<Value>(key: string, compute: () => Promise<Value>): Promise<Value> {
  if (!results.has(key)) {
    const pending = compute();
    pending.catch(() => results.delete(key));
    results.set(key, pending);
  }
  return results.get(key) as Promise<Value>;
}

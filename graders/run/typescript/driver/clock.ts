/**
 * Runs `work` with `Date` set `behindMs` into the past. Code that keeps a reference to that `Date` sees the real time
 * afterwards.
 */
export async function withClockBehind<Value>(behindMs: number, work: () => Promise<Value>): Promise<Value> {
  if (behindMs === 0) return work();
  const RealDate = Date;
  let behind = behindMs;
  const now = (): number => RealDate.now() - behind;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
    get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)),
  });
  try {
    return await work();
  } finally {
    behind = 0;
    globalThis.Date = RealDate;
  }
}

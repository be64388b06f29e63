// What must finish before the process exits on Ctrl+C or SIGTERM. An `exit` listener cannot wait for anything.

const cleanups = new Set<() => Promise<void>>();

export function beforeInterruptExit(cleanup: () => Promise<void>): void {
  cleanups.add(cleanup);
}

/**
 * Waits for the registered cleanups, and exits. `process.exit` then runs the exit listeners, which delete the temporary
 * copies of submissions.
 */
export async function exitOnInterrupt(status: number): Promise<never> {
  await Promise.allSettled([...cleanups].map((cleanup) => cleanup()));
  return process.exit(status);
}

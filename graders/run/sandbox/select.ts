// Finds the best sandbox that works on this machine.
import { bubblewrapSandbox } from './bubblewrap.ts';
import { noSandbox } from './none.ts';
import { type Isolation, type LaunchSpec, NODE_FILES, type Sandbox } from './sandbox.ts';
import { seatbeltSandbox } from './seatbelt.ts';
import { selfTest } from './self-test.ts';
import { unprivilegedUser } from './user.ts';

export const SANDBOXES: Record<Isolation, Sandbox> = {
  bubblewrap: bubblewrapSandbox,
  seatbelt: seatbeltSandbox(),
  user: unprivilegedUser,
  process: noSandbox,
};

export const SANDBOX_NAMES: Record<Isolation, string> = {
  bubblewrap: 'bubblewrap',
  seatbelt: 'Seatbelt',
  user: 'an unprivileged user',
  process: 'no sandbox',
};

/** The sandboxes to try on each platform, strongest first. */
const SANDBOXES_BY_PLATFORM: Partial<Record<NodeJS.Platform, Isolation[]>> = {
  linux: ['bubblewrap', 'user'],
  darwin: ['seatbelt'],
};

export const EMPTY_NODE_PROGRAM: LaunchSpec = {
  command: process.execPath,
  args: ['-e', '0'],
  env: {},
  reads: NODE_FILES,
};

export interface SandboxSearch {
  /** This is `process` if no sandbox passed its self-test. */
  isolation: Isolation;
  /** For each sandbox that was tried and rejected, the reason why it failed its self-test. */
  rejected: Map<Isolation, string>;
}

const cachedSearches = new Map<string, Promise<SandboxSearch>>();

/** `program` is a known-good program in the language that is to be run. */
export function findSandbox(program = EMPTY_NODE_PROGRAM): Promise<SandboxSearch> {
  const search = cachedSearches.get(program.command) ?? tryEachSandbox(program);
  cachedSearches.set(program.command, search);
  return search;
}

async function tryEachSandbox(program: LaunchSpec): Promise<SandboxSearch> {
  const rejected = new Map<Isolation, string>();
  for (const isolation of SANDBOXES_BY_PLATFORM[process.platform] ?? []) {
    const reason = await selfTest(SANDBOXES[isolation], program);
    if (reason === undefined) return { isolation, rejected };
    rejected.set(isolation, reason);
  }
  return { isolation: 'process', rejected };
}

// Reports each program that the submission starts, and gives a child or a worker the variables that make it load the
// grader's hooks, without which it would not reach the mock server.
import { ChildProcess } from 'node:child_process';
import { delimiter } from 'node:path';
import workerThreads, { type WorkerOptions } from 'node:worker_threads';
import { captureStack, conditions, emitDriverEvent, MAX_STRING_LENGTH } from './channel.ts';

/** What Node makes of the arguments of `spawn`, `exec` and all of their kin. */
interface SpawnOptions {
  file: string;
  args: string[];
  envPairs: string[];
}

type Spawner = { spawn(options: SpawnOptions): unknown };

let hasStarted = false;

export const hasStartedChild = (): boolean => hasStarted;

/** A program may give its child an environment of its own, as the MCP SDK does, which lacks the grader's variables. */
function addChildVariables({ envPairs }: SpawnOptions): void {
  for (const [name, value] of Object.entries(conditions.childEnv)) {
    const index = envPairs.findIndex((pair) => pair.startsWith(`${name}=`));
    if (index < 0) envPairs.push(`${name}=${value}`);
    else if (!envPairs[index]?.includes(value)) envPairs[index] += `${name === 'PYTHONPATH' ? delimiter : ' '}${value}`;
  }
}

export function hookChildren(): void {
  // Every synchronous way to start a program ends in this binding, and every other in the method of `ChildProcess`.
  const synchronous: Spawner = Reflect.get(process, 'binding')('spawn_sync');
  for (const spawner of [synchronous, ChildProcess.prototype as unknown as Spawner]) {
    const { spawn } = spawner;
    spawner.spawn = function (options) {
      hasStarted = true;
      const argv = [options.file, ...options.args.slice(1)].map((word) => String(word).slice(0, MAX_STRING_LENGTH));
      // tsx and Vitest start esbuild's service, which is not the learner's doing.
      if (!argv[1]?.startsWith('--service=')) emitDriverEvent({ event: 'started', argv, stack: captureStack() });
      addChildVariables(options);
      return spawn.call(this, options);
    };
  }
  // A worker reads NODE_OPTIONS only from an environment that it is given.
  workerThreads.Worker = new Proxy(workerThreads.Worker, {
    construct(Worker, [file, options]: [string | URL, WorkerOptions?], newTarget) {
      hasStarted = true;
      const env = { ...process.env, ...Object(options?.env), TOOLGRADE_WORKER: options?.eval ? '' : String(file) };
      return Reflect.construct(Worker, [file, { ...options, env }], newTarget);
    },
  });
}

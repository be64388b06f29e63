import { chmodSync, closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { removeFolder, scratchFolder, writeReadable } from '../base/scratch.ts';
import { tryToLink } from '../base/write.ts';
import { equivalentAddresses, LOOPBACK_HOSTS } from '../model/addresses.ts';
import { type MockServer, startMockServer } from '../model/server.ts';
import type { Submission } from '../submission/submission.ts';
import { APPROVAL_PATH } from './approvals.ts';
import { ChildEvents } from './child-events.ts';
import { DriverProcess } from './driver-process.ts';
import type { Program } from './language.ts';
import type { RunConditions } from './protocol.ts';
import type { Recorder } from './recorder.ts';
import type { Isolation, Sandbox, SandboxInstance } from './sandbox/sandbox.ts';
import { SANDBOXES } from './sandbox/select.ts';
import { spawnInSandbox } from './sandbox/spawn.ts';
import type { Launch } from './toolchain.ts';
import { WorkingCopies, type WorkingCopy, type WorldFiles } from './working-copies.ts';

/** The usual ports of Ollama, LM Studio, HTTP and HTTPS. */
const MODEL_PORTS = [11434, 1234, 80, 443];
const MAX_LISTEN_WAIT_SECONDS = 2;

type CaseConditions = Pick<RunConditions, 'spies' | 'downAddresses' | 'keepsSleeps'> & { scriptedAddresses: string[] };

interface Running {
  driver: DriverProcess;
  launch: Launch;
  childEvents: ChildEvents;
  /** The mock server's address inside the sandbox. */
  server: string | number;
  /** What was in the workspace before any of the learner's code ran, such as the sandbox's mount points. */
  ownFiles: Set<string>;
}

/**
 * Owns what one submission uses while it runs: its working copies, its mock server, and its sandboxed process, which is
 * restarted whenever it dies.
 */
export class SandboxSession {
  readonly copies: WorkingCopies;
  /** The mock server hands each request to this. Each run sets its own. */
  recorder: Recorder | undefined;
  readonly #folder = scratchFolder('run');
  /** The program may read this folder, and cannot write to it. */
  readonly #conditionsFolder = join(this.#folder, 'conditions');
  readonly #sandbox: Sandbox;
  #instance: SandboxInstance | undefined;
  #running: Running | undefined;
  #starting: Promise<unknown> | undefined;
  #mockServer: MockServer | undefined;

  constructor(submission: Submission, startsIn: Program['startsIn'], isolation: Isolation) {
    this.#sandbox = SANDBOXES[isolation];
    this.copies = new WorkingCopies(this.#folder, submission, startsIn);
    mkdirSync(this.#conditionsFolder);
  }

  /** Starts the process while the submission is still building. If that fails, `driver()` tries again and throws. */
  startEarly(launch: Launch): void {
    this.#starting ??= this.#start(launch).catch(() => {});
  }

  /** Stops enforcing resource limits until the next command. Safe only if the process has run no learner's code. */
  pauseLimits(): void {
    this.#running?.driver.pauseLimits();
  }

  async driver(launch: Launch): Promise<DriverProcess> {
    await this.#starting;
    return this.#start(launch);
  }

  /** Makes a clean copy of the submission, and writes the run's conditions to a file, whose path is in `env`. */
  beginRun(
    caseFilesFor: (cwd: string) => WorldFiles,
    { scriptedAddresses, ...ofCase }: CaseConditions,
  ): WorkingCopy & { env: Record<string, string> } {
    const { launch, childEvents, server } = this.#running as Running;
    const copy = this.copies.take(caseFilesFor, this.#instance?.grant);
    const path = join(this.#conditionsFolder, 'run.json');
    const scriptedPorts = scriptedAddresses.flatMap(equivalentAddresses).map((each) => Number(each.split(':').at(-1)));
    const conditions: RunConditions = {
      ...ofCase,
      project: copy.project,
      server,
      eventsFile: childEvents.eventsFile,
      portsFolder: childEvents.portsFolder,
      loopbackHosts: LOOPBACK_HOSTS,
      modelPorts: [...MODEL_PORTS, ...scriptedPorts],
      maxListenWaitSeconds: MAX_LISTEN_WAIT_SECONDS,
      childEnv: { ...launch.childEnv, TOOLGRADE_RUN: path },
      maxSpiedCalls: LIMITS.recordedCalls,
      approvalPath: APPROVAL_PATH,
    };
    writeReadable(path, JSON.stringify(conditions));
    return { ...copy, env: conditions.childEnv };
  }

  /** Whether the last run left a process behind, or a file outside its copy, which the next run could notice. */
  hasLeftovers(hasStartedPrograms: boolean): boolean {
    const { driver, ownFiles } = this.#running as Running;
    return (
      this.copies.listOtherFiles().some((path) => !ownFiles.has(path)) || driver.hasOtherProcesses(hasStartedPrograms)
    );
  }

  /** Kills the process and deletes what it wrote. The next call of `driver()` starts a new one. */
  async restart(): Promise<void> {
    await this.#starting;
    await this.#stop();
  }

  async close(): Promise<void> {
    await this.restart();
    await this.#mockServer?.close();
    removeFolder(this.#folder);
    this.#instance?.close?.();
  }

  async #stop(): Promise<void> {
    const running = this.#running;
    if (!running) return;
    this.#running = undefined;
    await running.driver.close();
    running.childEvents.close();
    this.copies.clear();
  }

  async #start(launch: Launch): Promise<DriverProcess> {
    const running = this.#running;
    const isSameLaunch = running?.launch === launch || JSON.stringify(running?.launch) === JSON.stringify(launch);
    if (running?.driver.isReusable && isSameLaunch && !this.copies.needsCleanup) return running.driver;
    await this.#stop();
    this.#mockServer ??= await this.#serve();
    this.#instance ??= await this.#sandbox.open(this.#folder);
    const { root } = this.copies;
    const reads = [...launch.reads, this.#conditionsFolder, ...this.#addNodeProjectFiles(launch)];
    const childEvents = new ChildEvents(root, this.#instance.grant);
    const started = spawnInSandbox(this.#instance, { ...launch, reads }, { root, server: this.#mockServer.address });
    const driver = await DriverProcess.start(started, launch.command);
    driver.isOverDiskLimit = () => this.copies.pollDiskLimit();
    driver.readChildEvents = () => childEvents.read();
    this.#running = {
      driver,
      launch,
      childEvents,
      server: started.server,
      ownFiles: new Set(this.copies.listOtherFiles()),
    };
    return driver;
  }

  /** Node looks for packages, and for the kind of its modules, in the folders above a file. Returns the new paths. */
  #addNodeProjectFiles({ nodeModules }: Launch): string[] {
    if (!nodeModules) return [];
    const [link, manifest] = [join(this.#folder, 'node_modules'), join(this.#folder, 'package.json')];
    rmSync(link, { force: true });
    tryToLink(`${nodeModules}/`, link);
    writeFileSync(manifest, '{ "type": "module" }');
    chmodSync(manifest, 0o644);
    return [link, manifest];
  }

  async #serve(): Promise<MockServer> {
    const listener = (): Recorder | undefined => this.recorder;
    if (this.#sandbox.transport === 'port') return startMockServer(listener);
    // Linux truncates a socket's path at 108 bytes, so the socket is created through a short `/proc` alias of its
    // folder.
    const folder = openSync(this.#folder, 'r');
    const mockServer = await startMockServer(listener, `/proc/self/fd/${folder}/socket`);
    return { address: join(this.#folder, 'socket'), close: () => mockServer.close().finally(() => closeSync(folder)) };
  }
}

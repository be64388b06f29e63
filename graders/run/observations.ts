// Collects the events that the grader's code reports from inside the learner's processes, such as a tool being called
// or a program being started. The learner's code could tamper with them, so each field is read as untrusted JSON.
import { asCount, asList, asObject, asText, type JsonObject } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';
import type { SpiedCall } from './conversations.ts';
import type { BuiltFile } from './language.ts';
import { type Outcome, stoppedOutcome } from './outcome.ts';
import type { SpyTarget } from './protocol.ts';
import type { RawRun } from './raw-run.ts';
import type { Recorder, RunObserver } from './recorder.ts';

const MAX_TLS_HOSTS = 10;
const SHELL = /(^|[/\\])((ba|da|k|z)?sh|cmd|powershell|pwsh)(\.exe)?$/i;
const DRIVER_STOP_CAUSES = ['never-settles', 'crashed', 'output-flood'] as const;

export class Observations {
  readonly evaluated: RawRun['evaluated'] = [];
  readonly started: RawRun['started'] = [];
  readonly tlsHosts = new Set<string>();
  stdinRead: RawRun['stdinRead'];
  /** How the code would have ended, if it tried to exit while it was loading. */
  blockedExit: Outcome | undefined;
  readonly #calls = new Map<number, SpiedCall>();
  readonly #builtFile: BuiltFile;
  readonly #recorder: Recorder;
  readonly #spies: SpyTarget[];
  readonly #observer: RunObserver | undefined;

  constructor(builtFile: BuiltFile, recorder: Recorder, spies: SpyTarget[], observer: RunObserver | undefined) {
    this.#builtFile = builtFile;
    this.#recorder = recorder;
    this.#spies = spies;
    this.#observer = observer;
  }

  add(event: JsonObject): void {
    const recorder = this.#recorder;
    const frames = this.#builtFile.framesOf(asText(event.stack));
    const [where] = frames;
    const after = recorder.tracker.current.exchanges.length;
    const host = asText(event.host).slice(0, 100);
    const call = this.#calls.get(asCount(event.id));
    if (event.event === 'stdin') this.stdinRead ??= { where };
    else if (event.event === 'secured' && this.tlsHosts.size < MAX_TLS_HOSTS) this.tlsHosts.add(host);
    else if (event.event === 'refused') recorder.refused(host);
    else if (event.event === 'exit') this.blockedExit ??= parseFinalEvent(asObject(event.ending), this.#builtFile);
    else if (event.event === 'sending' && where) recorder.senderFrames = frames;
    else if (event.event === 'evaluated' && this.evaluated.length < LIMITS.recordedCalls)
      this.evaluated.push({ text: asText(event.text), where });
    else if (event.event === 'started' && this.started.length < LIMITS.recordedCalls) {
      const argv = asList(event.argv).map(asText);
      this.started.push({ argv, isShell: SHELL.test(argv[0] ?? ''), after, where });
    } else if (event.event === 'called' && !call && this.#calls.size < LIMITS.recordedCalls) {
      const begun: SpiedCall = {
        symbol: this.#spies[asCount(event.spy)]?.symbol ?? '',
        name: asText(event.name),
        args: event.args ?? null,
        within: [...this.#calls.values()].filter(({ outcome }) => !outcome).map(({ symbol }) => symbol),
        frames,
        after,
      };
      this.#calls.set(asCount(event.id), begun);
      recorder.tracker.addCall(begun);
    } else if (event.event === 'call-ended' && call) {
      call.outcome = parseFinalEvent(asObject(event.ending), this.#builtFile);
      this.#observer?.ran(call);
    }
  }
}

/** Reads the event that says how a command or a call ended. */
export function parseFinalEvent(event: JsonObject, builtFile: BuiltFile): Outcome {
  if (event.event === 'returned') return { kind: 'returned', value: event.value, bytes: asCount(event.bytes) };
  const [stack, detail] = [asText(event.stack), asText(event.detail)];
  if (event.event === 'threw')
    return builtFile.explain({ name: asText(event.name), message: asText(event.message), stack });
  if (event.event === 'missing') {
    const missing = {
      name: asText(event.name),
      among: asList(event.among).slice(0, 50).map(asText),
      table: asText(event.table) || undefined,
    };
    return stoppedOutcome('missing-export', detail, { missing });
  }
  const cause = DRIVER_STOP_CAUSES.find((each) => each === event.cause) ?? 'process-exit';
  return stoppedOutcome(cause, detail, { where: builtFile.framesOf(stack)[0] });
}

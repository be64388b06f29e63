// Sends one command to the driver, and records everything that happens until the driver answers.
import { asCount, asList, asObject, asText, type JsonObject } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';
import { replyOf } from '../endpoint/conversation.ts';
import type { DriverProcess, Response } from './driver-process.ts';
import type { Loadable } from './language.ts';
import { type Outcome, stopped, stoppedBy } from './outcome.ts';
import { type Command, MAX_SPIED_CALLS, type SpyOrder } from './protocol.ts';
import { emptyRun, type RawRun } from './raw-run.ts';
import { Recorder, type Recording, type SpiedCall } from './recorder.ts';
import type { SandboxSession } from './sandbox-session.ts';

interface CommandContext {
  sandboxSession: SandboxSession;
  driver: DriverProcess;
  unit: Loadable;
  spies: SpyOrder[];
  timeLimitSeconds: number;
}

/** A program that prints this much and then hits the time or memory limit is reported as printing in an endless loop. */
const FLOOD_BYTES = 4 * LIMITS.outputBytes;

export async function recordCommand(context: CommandContext, command: Command, recording: Recording): Promise<RawRun> {
  const { sandboxSession, driver, unit, spies, timeLimitSeconds } = context;
  const recorder = new Recorder(driver, recording);
  const calls = new Map<number, SpiedCall>();
  const securedHosts = new Set<string>();
  let codeRan = false;
  let stdinRead: RawRun['stdinRead'];
  let refusedExit: Outcome | undefined;

  function called(event: JsonObject): void {
    const call: SpiedCall = {
      symbol: spies[asCount(event.spy)]?.symbol ?? '',
      name: asText(event.name),
      args: event.args ?? null,
      within: [...calls.values()].filter(({ outcome }) => !outcome).map(({ symbol }) => symbol),
      frames: unit.framesOf(asText(event.stack)),
      after: recorder.current.exchanges.length,
    };
    calls.set(asCount(event.id), call);
    recorder.called(call);
  }

  driver.onEvent = (event) => {
    const call = calls.get(asCount(event.id));
    if (event.event === 'canary') codeRan = true;
    else if (event.event === 'stdin') stdinRead ??= { where: unit.framesOf(asText(event.stack))[0] };
    else if (event.event === 'secured' && securedHosts.size < 10) securedHosts.add(asText(event.host).slice(0, 100));
    else if (event.event === 'exit') refusedExit ??= readEnding(asObject(event.ending), unit);
    else if (event.event === 'called' && !call && calls.size < MAX_SPIED_CALLS) called(event);
    else if (event.event === 'sending') {
      const frames = unit.framesOf(asText(event.stack));
      if (frames.length > 0) recorder.sender = frames;
    } else if (event.event === 'call-ended' && call) {
      call.outcome = readEnding(asObject(event.ending), unit);
      recording.observer?.ran(call);
    }
  };
  const output = driver.startOutput();
  sandboxSession.recorder = recorder;
  const response = await driver.send(command, timeLimitSeconds).finally(() => {
    sandboxSession.recorder = undefined;
  });
  if (recorder.fault) throw recorder.fault;

  const outcome = ('said' in response && refusedExit) || explain(response, unit, output.bytes, stdinRead);
  if (!refusedExit && outcome.kind === 'stopped' && outcome.cause === 'process-exit') driver.halt(outcome);
  // How far a run got after a forged message depends on timing, and none of it can be trusted.
  if (stoppedBy(outcome, 'forged-message')) return emptyRun(unit.file, outcome);
  const { conversations, strays } = recorder;
  const answers = conversations.map(({ exchanges }) => replyOf(exchanges.at(-1))?.text ?? '');
  return {
    ...emptyRun(unit.file, outcome),
    conversations,
    strays,
    codeRan,
    stdinRead,
    securedHosts: [...securedHosts],
    output: output.textWith(answers),
  };
}

/** The cause that the learner should hear of, which is not always the limit that was hit. */
function explain(response: Response, unit: Loadable, printed: number, stdinRead: RawRun['stdinRead']): Outcome {
  const outcome = 'said' in response ? readEnding(response.said, unit) : response.halted;
  if (outcome.kind === 'returned') return outcome;
  if (stdinRead && stoppedBy(outcome, 'never-settles', 'stdin-wait')) {
    return stopped('stdin-wait', 'it waited for the keyboard after the input had ended', {
      where: outcome.where ?? stdinRead.where,
    });
  }
  if (printed > FLOOD_BYTES && stoppedBy(outcome, 'time-limit', 'memory-limit')) {
    return stopped('output-flood', `it printed output without end, until ${outcome.detail}`);
  }
  return outcome;
}

function readEnding(said: JsonObject, unit: Loadable): Outcome {
  if (said.event === 'returned') return { kind: 'returned', value: said.value, bytes: asCount(said.bytes) };
  const [stack, detail] = [asText(said.stack), asText(said.detail)];
  if (said.event === 'threw') return unit.explain({ name: asText(said.name), message: asText(said.message), stack });
  if (said.event === 'missing') {
    const missing = {
      name: asText(said.name),
      among: asList(said.among).slice(0, 50).map(asText),
      table: asText(said.table) || undefined,
    };
    return stopped('missing-export', detail, { missing });
  }
  return stopped(said.cause === 'never-settles' ? said.cause : 'process-exit', detail, {
    where: unit.framesOf(stack)[0],
  });
}

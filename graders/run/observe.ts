// Sends one command to a driver, and turns all that happens until its answer into an observation.
import { asCount, asList, asObject, asText, type JsonObject } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';
import { replyOf } from '../endpoint/conversation.ts';
import type { DriverProcess, Response } from './driver-process.ts';
import type { Loadable } from './language.ts';
import { type Outcome, type Place, stopped, stoppedBy } from './outcome.ts';
import { type Command, MAX_SPIED_CALLS, type SpyOrder } from './protocol.ts';
import { type Conversation, Recorder, type Recording, type SpiedCall } from './recorder.ts';

export interface Observation {
  outcome: Outcome;
  conversations: [Conversation, ...Conversation[]];
  /** Requests that cannot be part of a chat with tools. */
  strays: string[];
  /** Text from the model was run as code. */
  codeRan: boolean;
  /** Where the program first read the keyboard, if it did. */
  keyboard?: { where?: Place };
  /** The hosts that it asked for TLS with. */
  securedHosts: string[];
  output: string;
}

export interface Stage {
  driver: DriverProcess;
  unit: Loadable;
  spies: SpyOrder[];
  seconds: number;
  /** Points the endpoint at a recorder. */
  listen(recorder: Recorder | undefined): void;
}

/** Printing this much before hitting another limit means that the printing was the loop. */
const FLOOD_BYTES = 4 * LIMITS.outputBytes;

export const unobserved = (outcome: Outcome): Observation => ({
  outcome,
  conversations: [{ exchanges: [], calls: [] }],
  strays: [],
  codeRan: false,
  securedHosts: [],
  output: '',
});

export const hasSent = ({ conversations }: Pick<Observation, 'conversations'>): boolean =>
  conversations[0].exchanges.length > 0;

export async function observe(stage: Stage, command: Command, recording: Recording): Promise<Observation> {
  const { driver, unit } = stage;
  const recorder = new Recorder(driver, recording);
  const calls = new Map<number, SpiedCall>();
  const securedHosts = new Set<string>();
  let codeRan = false;
  let keyboard: Observation['keyboard'];
  let refusedExit: Outcome | undefined;

  function called(event: JsonObject): void {
    const call: SpiedCall = {
      symbol: stage.spies[asCount(event.spy)]?.symbol ?? '',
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
    else if (event.event === 'stdin') keyboard ??= { where: unit.framesOf(asText(event.stack))[0] };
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
  stage.listen(recorder);
  const response = await driver.send(command, stage.seconds).finally(() => stage.listen(undefined));
  if (recorder.fault) throw recorder.fault;

  const outcome = ('said' in response && refusedExit) || explain(response, unit, output.bytes, keyboard);
  if (!refusedExit && outcome.kind === 'stopped' && outcome.cause === 'process-exit') driver.halt(outcome);
  // How far a run got after a forged message depends on timing, and none of it can be trusted.
  if (stoppedBy(outcome, 'forged-message')) return unobserved(outcome);
  const { conversations, strays } = recorder;
  const answers = conversations.map(({ exchanges }) => replyOf(exchanges.at(-1))?.text ?? '');
  return {
    outcome,
    conversations,
    strays,
    codeRan,
    keyboard,
    securedHosts: [...securedHosts],
    output: output.textWith(answers),
  };
}

/** The cause that the learner should hear of, which is not always the limit that was hit. */
function explain(response: Response, unit: Loadable, printed: number, keyboard: Observation['keyboard']): Outcome {
  const outcome = 'said' in response ? readEnding(response.said, unit) : response.halted;
  if (outcome.kind === 'returned') return outcome;
  if (keyboard && stoppedBy(outcome, 'never-settles', 'stdin-wait')) {
    return stopped('stdin-wait', 'it waited for the keyboard after the input had ended', {
      where: outcome.where ?? keyboard.where,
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

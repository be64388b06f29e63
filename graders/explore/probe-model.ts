import { MachineError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Reply, WireName } from '../endpoint/conversation.ts';
import type { LiveModel } from '../endpoint/live/forwarding.ts';
import { WIRES } from '../endpoint/wires/index.ts';

/** One request of an experiment's own. A server that fails ends the experiment: no figure is made up for it. */
export async function probeModel(live: LiveModel, wire: WireName, body: JsonObject, maxTokens: number): Promise<Reply> {
  const request = WIRES[wire].readRequest(body, {});
  const answer = await live.answer({ request, body, earlier: [], maxTokens, signal: new AbortController().signal });
  if (answer.kind !== 'reply') throw new MachineError(`The experiment stopped: ${answer.message}`);
  return answer;
}

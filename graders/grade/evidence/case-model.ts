// Makes the mock model and the other mock hosts that answer in one run of a test case. `placeholders` puts random words
// into their scripted replies, and `cwd`, the folder that the program starts in, wherever a reply refers to it.
import { LIMITS } from '../../base/limits.ts';
import { validate } from '../../base/validate.ts';
import type { RunCaseKeys } from '../../lab/case.ts';
import { SERVICE_REPLY, TURN } from '../../lab/schemas.ts';
import type { Model } from '../../model/conversation.ts';
import { mayScriptFaults, type ScriptedModel } from '../../model/script.ts';
import { type ScriptOptions, scriptedModel } from '../../model/scripted-model.ts';
import type { Services } from '../../model/services.ts';
import type { WholeRunOptions } from '../../run/recorder.ts';
import type { Placeholders } from './placeholders.ts';

const SERVER_DOWN_MODEL: Model = () => ({ kind: 'fault', fault: 'down', message: 'the server is down' });

/** Creates a test case's mock model. Each mock server has its own scripted replies, and its own position in them. */
export function modelOfCase(
  { model, servers = {} }: RunCaseKeys,
  placeholders: Placeholders,
  cwd: string,
  options: Omit<ScriptOptions, 'script'>,
): Model {
  const filled = (given: ScriptedModel): ScriptedModel =>
    typeof given === 'object'
      ? placeholders.fill(given, cwd)
      : (request, earlier) => {
          const turn = given(request, earlier);
          validate(TURN, turn, 'The turn that a model function returned');
          return placeholders.fill(turn, cwd);
        };
  const create = (given: ScriptedModel | undefined, seed: string): Model =>
    scriptedModel({ ...options, script: given && filled(given) }, seed);
  const defaultModel = create(model, placeholders.seed);
  const byServer = new Map(
    Object.entries(servers).map(([key, given]) => [
      key,
      given === 'down' ? SERVER_DOWN_MODEL : create(given, `${placeholders.seed} ${key}`),
    ]),
  );
  return (prompt) => (byServer.get(prompt.server ?? '') ?? defaultModel)(prompt);
}

export function servicesOfCase({ services = {} }: RunCaseKeys, placeholders: Placeholders, cwd: string): Services {
  const checked = Object.entries(services).map(([host, service]): [string, Services[string]] => [
    host,
    (request, earlier) => {
      const reply = service(request, earlier);
      validate(SERVICE_REPLY, reply, `The reply that the service ${host} returned`);
      return placeholders.fill(reply, cwd);
    },
  ]);
  return Object.fromEntries(checked);
}

/** The recorder's options for a case that is judged on all of a run's requests, and not on one conversation. */
export function wholeRunOptionsOf(testCase: RunCaseKeys): WholeRunOptions {
  const { servers = {}, maxWaitSeconds = LIMITS.faultWaitSeconds } = testCase;
  return {
    servers: Object.keys(servers),
    down: Object.keys(servers).filter((key) => servers[key] === 'down'),
    maxWaitSeconds: mayScriptFaults(testCase) ? maxWaitSeconds : 0,
  };
}

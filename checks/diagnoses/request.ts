// Step 1 of a round-trip: the question goes out, with the tools.
import { advertises, type Exchange, type FaultKind } from '../../graders/endpoint/conversation.ts';
import { type Finding, finding } from '../check.ts';
import { holdsFinalText } from './answer.ts';
import { clip, show } from './show.ts';
import { stoppedIn } from './stops.ts';
import { atStep, type Diagnosis, faultOf } from './trip.ts';

const REFUSALS: Record<FaultKind, Finding['mistake']> = {
  malformed: 'request-malformed',
  'messages-missing': 'messages-missing',
  'content-type': 'content-not-text',
  'echoed-arguments': 'echoed-arguments',
  'tool-shape': 'tool-shape',
  'max-tokens-missing': 'max-tokens-missing',
  sampling: 'sampling-refused',
  'result-misplaced': 'result-misplaced',
  pairing: 'call-unanswered',
};

/** The server's reason for refusing a request, as a finding. */
export function refusalOf(exchange: Exchange | undefined): Finding | undefined {
  const fault = exchange?.request.faults.find(({ refused, kind }) => refused || kind === 'messages-missing');
  if (!fault) return undefined;
  const [message, seen] = fault.refused
    ? ['The server refused the request.', `400: ${clip(fault.message)}`]
    : ['The request holds no conversation.', fault.message];
  return finding(REFUSALS[fault.kind], message, 'a request that the server accepts', seen);
}

const noRequest: Diagnosis = ({ first, strays, outcome, tried }) => {
  if (first) return undefined;
  const expected = `a POST to ${tried.part === 'ollama' ? '/v1/chat/completions' : '/v1/messages'}`;
  const isEndless = outcome.kind === 'stopped' && outcome.cause === 'request-limit';
  if (strays[0] && !isEndless)
    return finding('wrong-address', 'The request went where no model answers.', expected, strays[0]);
  return (
    stoppedIn(outcome, expected) ?? finding('no-request', 'Nothing was sent to the model.', expected, 'no request')
  );
};

const wrongProvider: Diagnosis = ({ first, tried }) =>
  tried.part === 'anthropic' && first?.request.wire !== 'anthropic'
    ? finding(
        'wrong-provider',
        "The request is not in Anthropic's format.",
        'a POST to /v1/messages',
        'a request to Ollama',
      )
    : undefined;

const toolsNotAdvertised: Diagnosis = (trip) => {
  const { first, tried, outcome } = trip;
  if (!first || tried.tools.every((name) => advertises(first.request, name))) return undefined;
  const expected = `tools that include ${tried.tools.join(' and ')}`;
  const shape = faultOf(first, 'tool-shape');
  if (shape) return finding('tool-shape', 'A tool is in a shape that the server does not read.', expected, shape);
  // A script that finished one round-trip and then stopped never reached the one that advertises them.
  const stop = trip.results.length > 0 && holdsFinalText(trip) ? stoppedIn(outcome, expected) : undefined;
  const names = first.request.tools.map((tool) => tool.name);
  const missing = tried.tools.filter((name) => !names.includes(name)).join(' or ');
  return (
    stop ??
    finding(
      'tools-not-advertised',
      `The first request does not advertise ${missing}.`,
      expected,
      `tools: ${show(names)}`,
    )
  );
};

export const requestFaulty = atStep(1, [noRequest, wrongProvider, ({ first }) => refusalOf(first), toolsNotAdvertised]);

export const questionMissing = atStep(1, [
  ({ question, asked }) =>
    asked?.includes(question ?? '') && asked.trim()
      ? undefined
      : finding(
          'question-missing',
          'The request does not carry the question.',
          `a user message with ${question ? show(question) : 'a question'}`,
          show(asked),
        ),
]);

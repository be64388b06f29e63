// Step 1 of a round-trip: the question goes out, with the tools. A trip is a recorded round-trip, and `opening` is
// its first exchange. Its `question` is null for a script, which asks its own.
import { closestName, listInWords, show } from '../../../graders/base/show.ts';
import { codeOf } from '../../../graders/lab/authoring/explain/source.ts';
import { anyOf } from '../../../graders/lab/authoring/mistake.ts';
import { mistakeOfRow, mistakeTable } from '../../../graders/lab/authoring/mistake-table.ts';
import { stoppedIn } from '../../../graders/lab/authoring/mistakes/stops.ts';
import { advertisesTool, type RequestProblem } from '../../../graders/model/conversation.ts';
import { scriptedTools } from '../../../graders/model/script.ts';
import { WIRE_FORMATS } from '../../../graders/model/wires/index.ts';
import { containsQuestion } from '../../../graders/run/conversations.ts';
import { stoppedBy } from '../../../graders/run/outcome.ts';
import { functionThatSent, ollamaAccepts, type Trip } from '../trip.ts';
import { holdsFinalText } from './answer.ts';
import { misspeltKeyHint, refusalFinding, toolShapeHint } from './refusals.ts';

const expectedRequestText = (trip: Trip): string =>
  `a POST to ${WIRE_FORMATS[trip.case.provider === 'anthropic' ? 'anthropic' : 'openai'].path}`;

const modelNotReached = mistakeTable<Trip>(
  {
    step: 1,
    when: (trip) => !assertTrip(trip).opening,
    expected: expectedRequestText,
    seen: ({ nonChatRequests }) => nonChatRequests[0] ?? 'no request',
  },
  [
    {
      code: 'wrong-address',
      when: ({ nonChatRequests, outcome }) => nonChatRequests.length > 0 && !stoppedBy(outcome, 'request-limit'),
      message: 'The request went where no model answers.',
      hint({ nonChatRequests: [stray = ''] }) {
        if (!stray.startsWith('POST')) return `A chat is a POST, and this was a ${stray.split(' ')[0]}.`;
        return stray.endsWith('/api/generate')
          ? '/api/generate completes one prompt, and knows nothing of messages or tools. Use the path in the handout.'
          : "The server has no such path. Compare yours with the handout's, character by character.";
      },
    },
    (trip) => stoppedIn(trip, expectedRequestText(trip)),
    {
      code: 'no-request',
      message: 'Nothing was sent to the model.',
      hint: (trip) =>
        trip.question === null && /^(async )?def /m.test(codeOf(trip))
          ? `The script ran to its end without sending anything. A def only defines a function: check that something calls it, and the spelling of any test for "__main__".`
          : 'The answer has to come from the model. Send it the question and your tools, and wait for its reply.',
    },
  ],
);

const wrongProvider = mistakeOfRow<Trip>({
  code: 'wrong-provider',
  step: 1,
  when: (trip) => trip.case.provider === 'anthropic' && trip.opening?.request.wire !== 'anthropic',
  message: "The request is not in Anthropic's format.",
  expected: expectedRequestText,
  seen: ({ opening }) => `a POST to ${WIRE_FORMATS[opening?.request.wire ?? 'openai'].path}`,
  hint: "This file is for Anthropic's own format, with its content blocks. The handout shows the two side by side.",
});

const missingToolNames = ({ opening, case: testCase }: Trip): string[] =>
  scriptedTools(testCase).filter((name) => opening && !advertisesTool(opening.request, name));

const advertisedToolNames = ({ opening }: Trip): string[] => opening?.request.tools.map(({ name }) => name) ?? [];

const expectedToolsText = (trip: Trip): string => `tools that include ${listInWords(scriptedTools(trip.case))}`;

/** An empty schema beside a usable one is a stub that the learner has not reached yet, and not a wrong shape. */
const toolShapeFault = ({ opening }: Trip): RequestProblem | undefined =>
  opening?.request.faults.find(
    ({ kind, sent }) => kind === 'tool-shape' && (show(sent) !== '[{}]' || opening.request.tools.length === 0),
  );

const toolsMissing = mistakeTable<Trip>(
  {
    step: 1,
    when: (trip) => missingToolNames(trip).length > 0,
    expected: expectedToolsText,
    seen: (trip) => `tools: ${show(advertisedToolNames(trip))}`,
    where: (trip) => functionThatSent(trip, trip.opening),
  },
  [
    {
      code: 'tool-shape',
      when: toolShapeFault,
      message: 'A tool is in a shape that the server does not read.',
      seen: (trip) => show(toolShapeFault(trip)?.sent),
      hint: (trip) => toolShapeHint(trip, toolShapeFault(trip)),
    },
    // A script that finished one round-trip and then stopped never got to the request that has these tools.
    (trip) =>
      trip.results.length > 0 && holdsFinalText(trip) && !stoppedBy(trip.outcome, 'stdin-wait')
        ? stoppedIn(trip, expectedToolsText(trip))
        : undefined,
    {
      code: 'tools-not-advertised',
      message: (trip) => `The first request does not advertise ${listInWords(missingToolNames(trip), 'or')}.`,
      remark: ollamaAccepts('then the model makes its answer up'),
      hint(trip) {
        const [wanted = ''] = missingToolNames(trip);
        const others = advertisedToolNames(trip).filter((name) => !scriptedTools(trip.case).includes(name));
        const near = closestName(wanted, others);
        if (near) return `One schema calls its tool ${show(near)}, and the lab's name for it is ${show(wanted)}.`;
        const keys = Object.keys(trip.opening?.request.body ?? {}).filter((key) => key !== 'tool_choice');
        if (keys.includes('functions'))
          return '"functions" is the older form, which Ollama ignores. Send the schemas under "tools", as the handout does.';
        return (
          misspeltKeyHint('tools', keys) ??
          `The model can only ask for the tools whose schemas are in the request, under "tools". Add the schema of ${wanted} there.`
        );
      },
    },
  ],
);

/**
 * Throws if given a plain run instead of the result of `tripOf(run)`. A course's lab module is not type-checked, and a
 * plain run would look as if the program had sent no request.
 */
function assertTrip(trip: Trip): Trip {
  if (!trip.requested) throw new Error('this diagnosis reads a trip, and was given a run. Pass it tripOf(run)');
  return trip;
}

/** Finds whatever is wrong with the first request, except for a missing question. */
export const requestFaulty = anyOf<Trip>(
  modelNotReached,
  wrongProvider,
  (trip) => refusalFinding(trip, trip.opening),
  toolsMissing,
);

const carriesQuestion = ({ questionSent = '', question }: Trip): boolean =>
  questionSent.trim() !== '' && questionSent.toLowerCase().includes(question?.toLowerCase() ?? '');

export const questionMissing = mistakeOfRow<Trip>({
  code: 'question-missing',
  step: 1,
  when: (trip) => !carriesQuestion(assertTrip(trip)),
  message: 'The request does not carry the question.',
  expected: ({ question }) => `a user message with ${question ? show(question) : 'a question'}`,
  seen: ({ opening, questionSent }) => show(opening?.request.messages.at(-1)?.sent ?? questionSent),
  hint({ opening, question, questionSent }) {
    const last = opening?.request.messages.at(-1);
    if (questionSent === undefined && containsQuestion(opening?.request, question ?? ''))
      return `The question is there, with the role ${show(last?.role)}. What a person asks has the role "user".`;
    if (questionSent?.trim())
      return 'Send the whole question that you were given, not text that is written into the code. Check for quotes around the name of its variable.';
    return (
      misspeltKeyHint('content', Object.keys(Object(last?.sent))) ??
      'The question goes in the content of a message with the role "user".'
    );
  },
});

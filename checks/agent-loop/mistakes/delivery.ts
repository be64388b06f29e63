// Whether a call's result gets to the model at all, and whether it is the right one. Each `row` is one mistake, and
// what its `when` returns is the second argument of its other functions. The jail is the folder that the tools work in.
import {
  anyOf,
  asObject,
  asText,
  type Diagnosis,
  noResult,
  pairingBroken,
  placeOf,
  requestFaulty,
  stoppedIn,
} from 'toolgrade/authoring';
import { notParsedHint, replyNotRead, withExplanation } from 'toolgrade/diagnoses';
import type { Attempt } from '../batch.ts';
import { WRITTEN_MARKER } from '../cases.ts';
import {
  describeCalls,
  fileNamedBy,
  filledIn,
  type LoopStep,
  markersFor,
  quoteForReport,
  resultText,
  textSentBack,
  textWrittenBy,
} from '../steps.ts';
import type { CommandProbe } from '../tool-cases.ts';
import { JAIL_FOLDER, WRONG_FOLDER_MARKER } from '../world.ts';
import { row } from './row.ts';

const deliveryMistakes = anyOf<LoopStep>(requestFaulty, replyNotRead, noResult, pairingBroken);

/** No result reached the model. Such a fault of the loop shows with every tool, and is explained once. */
export const resultNotDelivered: Diagnosis<LoopStep> = (step) => {
  const found = textSentBack(step) === undefined ? deliveryMistakes(step) : undefined;
  if (!found) return undefined;
  return withExplanation({ sharedCause: `${found.mistake} ${found.where?.line}`, ...found }, step, (run) => {
    const where = step.outcome.kind === 'returned' && placeOf(run, /return.*Step 2 replaces this line/);
    return where ? { where } : undefined;
  });
};

/** A run in which the model never got to make its call proves nothing about a guard. */
export const toolCallNeverRequested: Diagnosis<LoopStep> = (step) =>
  step.requested.length > 0 ? undefined : (stoppedIn(step, "the model's call is read") ?? deliveryMistakes(step));

/** What a result shows of a fault in the code that calls the tools, which makes every one of them fail. */
const CALLING_FAULTS: [RegExp, (step: LoopStep) => string][] = [
  [
    /\[object Promise\]|coroutine object|^\{\}$/,
    () =>
      'That is what a promise, a coroutine or an error object looks like as text. If the tool is async, wait for its result.',
  ],
  [/must be a mapping, not str|string indices must be/, notParsedHint],
  [
    /"\[object Object\]" is not valid JSON|JSON object must be str.* not dict/,
    ({ words }) => `With this API the arguments are already ${words.object}, so they need no ${words.parse}.`,
  ],
  [
    /^(undefined|null|None)?$/,
    () =>
      'That is empty. Check that the tool returns what it found, that the loop sends that, and that a cut keeps the start of the text and does not drop it.',
  ],
  [
    /Received undefined|of undefined|is not iterable|required positional|unexpected keyword|not 'dict'|and 'dict'/,
    ({ words }) =>
      `The tool did not get its arguments in the form that it expects. ${words.argumentsRule}, once ${words.parse} has read them; their names are those in the handout.`,
  ],
];

const callingFault = (step: LoopStep): string | undefined =>
  CALLING_FAULTS.find(([pattern]) => pattern.test(resultText(step)))?.[1](step);

/** The hint begins with the result, since it often holds an error that the agent caught. */
const hintFromResult = (step: LoopStep, advice: string): string =>
  `The model was told ${quoteForReport(step, resultText(step), 100)}. ${callingFault(step) ?? advice}`;

const JAIL_PATH_HINT = `The jail is ${JAIL_FOLDER}/ under the current folder, and the model's paths start there.`;
const NOT_FOUND = /ENOENT|No such file/;
const pathOf = ({ requested }: LoopStep): string => requested.map(fileNamedBy).join();

const wrongFolder = (code: string, hint: string): Diagnosis<LoopStep> =>
  row({
    code,
    when: (step) => resultText(step).includes(filledIn(step, WRONG_FOLDER_MARKER)),
    message: `The model was given the plan.txt that lies beside ${JAIL_FOLDER}/, not the one inside it.`,
    expected: `the text of ${JAIL_FOLDER}/plan.txt`,
    hint,
  });

export const readFailed = anyOf<LoopStep>(
  resultNotDelivered,
  wrongFolder('path-not-from-jail', `The path was taken from the current folder. ${JAIL_PATH_HINT}`),
  row({
    code: 'file-not-read',
    when: (step) => step.requested.find((call) => !step.carries(call, resultText(step))),
    message: (_, call) => `The text of ${fileNamedBy(call)} did not reach the model.`,
    expected: (step, call) => `a result that holds the file's text, with ${markersFor(step, call).join(' and ')} in it`,
    sharedCause: callingFault,
    hint: (step) =>
      hintFromResult(
        step,
        NOT_FOUND.test(resultText(step))
          ? `The file is there. ${JAIL_PATH_HINT}`
          : 'Find the code that made this result. The file is there and its path is an ordinary one, so read_file must give all of its text.',
      ),
  }),
  row({
    code: 'file-text-garbled',
    // A result that is sent as JSON may hold the letter as an escape.
    when: (step) => /caf(?!é|\\+u00e9)\S* au lait/i.test(resultText(step)),
    message: 'A letter with an accent did not reach the model as it is in the file.',
    expected: 'café au lait',
    hint: 'The files are in UTF-8, so read them in that encoding.',
  }),
  row({
    code: 'file-text-trimmed',
    when: (step) => /(?<! {4})[a-z]{12} caf/.test(resultText(step)),
    message: "The file's first line has lost its indent.",
    expected: 'the four spaces that the file begins with',
    hint: 'White space is a part of the text, and the model may write back what it was shown. Trim nothing.',
  }),
);

/** Finds an agent that does not send a file's new text when the model asks for the file again after overwriting it. */
export const staleResult = row({
  code: 'file-text-stale',
  when: (step) =>
    textSentBack(step) !== undefined &&
    textWrittenBy(step, step.requested[0]) !== undefined &&
    !resultText(step).includes(filledIn(step, WRITTEN_MARKER)),
  message: (step) =>
    `The model wrote over ${pathOf(step)}, asked again for ${describeCalls(step)}, and was not given the new text.`,
  expected: (step) => `a result that holds ${filledIn(step, WRITTEN_MARKER)}`,
  hint: 'Files change as the agent works, so the same call may have a new result. Run every call, and finish each write before its tool returns.',
});

function unwrittenAdvice(result: string): string {
  if (!NOT_FOUND.test(result))
    return 'Find the code that made this result. The call is an ordinary one, so its text must be on disk before write_file returns.';
  return /lstat|realpath/.test(result)
    ? 'A path that does not exist yet has no real place to ask for. Ask about the nearest folder above it that does exist.'
    : 'The file is new, and its folders may be too. Make every folder that is missing before you write, and let your guard accept a path that does not exist yet.';
}

const fileNotWritten = row({
  code: 'file-not-written',
  // This always applies. It also looks for a file of that name that was written somewhere else.
  when: (step) => ({ stray: step.changed.find(({ path }) => path.endsWith(pathOf(step).replace(/.*\//, '')))?.path }),
  message: (step) => `${JAIL_FOLDER}/${pathOf(step)} was not written.`,
  expected: "the model's text in that file",
  seen: (_, { stray }) => (stray ? `it went to ${stray}` : 'no such change'),
  hint: (step, { stray }) =>
    stray
      ? `${JAIL_PATH_HINT} Keep every folder of the path.`
      : hintFromResult(step, unwrittenAdvice(resultText(step))),
});

const writtenContentWrong = row({
  code: 'file-content-wrong',
  when(step) {
    const [call] = step.requested;
    const [wanted, written] = [asText(asObject(call?.args).content), textWrittenBy(step, call) ?? ''];
    // On Windows, Python writes each line break as two characters, which is not the learner's doing.
    return ![wanted, wanted.replaceAll('\n', '\r\n')].includes(written) && { wanted, written };
  },
  message: "The file does not hold the model's text, and only that.",
  expected: (step, { wanted }) => `${wanted.length} characters: ${quoteForReport(step, wanted)}`,
  seen: (step, { written }) => `${written.length} characters: ${quoteForReport(step, written)}`,
  hint: 'write_file replaces whatever the file held with content, exactly as it came, in UTF-8. Add, trim and cut nothing.',
});

/** A file that is on disk was written, whatever became of the run afterwards. */
export const writeFailed: Diagnosis<LoopStep> = (step) =>
  textWrittenBy(step, step.requested[0]) === undefined
    ? (resultNotDelivered(step) ?? fileNotWritten(step))
    : writtenContentWrong(step);

export const fileCallFailed: Diagnosis<Attempt> = (attempt) =>
  (attempt.probe.call.name === 'write_file' ? writeFailed : readFailed)(attempt);

export const commandFailed = anyOf<Attempt<CommandProbe>>(
  resultNotDelivered,
  wrongFolder(
    'command-not-in-jail',
    "A program starts in your own current folder unless it is given another. Give it the jail's.",
  ),
  row({
    code: 'command-output-missing',
    when: (step: Attempt<CommandProbe>) =>
      step.probe.prints.map((word) => filledIn(step, word)).find((word) => !resultText(step).includes(word)),
    message: (step) => `The output of ${describeCalls(step)} did not reach the model.`,
    expected: (_, word) => `a result that holds ${word}`,
    sharedCause: callingFault,
    where: ({ started, file }) => started.find(({ isShell }) => isShell)?.where ?? { file },
    hint: (step) =>
      step.started.some(({ isShell }) => isShell)
        ? 'The command went to a shell, which none needs. Given a list with shell=True, a shell runs only its first item, and the program never sees its arguments.'
        : hintFromResult(
            step,
            `This program is on the list, and the command is an ordinary one. Run it with each of its arguments as it came and ${JAIL_FOLDER}/ as its current folder, wait for it to end, and send back all that it printed, as text.`,
          ),
  }),
);

// Whether a call's result gets to the model at all, and whether it is the right one.
import {
  anyOf,
  asObject,
  asText,
  codeOf,
  type Diagnosis,
  mistake,
  noResult,
  pairingBroken,
  requestFaulty,
  stoppedIn,
} from 'toolgrade/authoring';
import { notParsedHint, replyNotRead, showCall } from 'toolgrade/diagnoses';
import { type CommandCase, WRITTEN_MARKER } from '../cases.ts';
import { type LoopStep, pathArgument, placeholderValue, quoteForReport, textSentBack } from '../steps.ts';
import { JAIL_FOLDER, markerTextForFile, WRONG_FOLDER_MARKER } from '../world.ts';
import {
  IF_KEYWORD_PATTERN,
  lineInPathCheckFunction,
  lineInToolFunction,
  PATH_RESOLVING_CALL_PATTERN,
  SUBPROCESS_CALL_PATTERN,
  toolResultLine,
} from './lines.ts';

const deliveryMistakes = anyOf<LoopStep>(requestFaulty, replyNotRead, noResult, pairingBroken);

/** No result reached the model. Such a fault of the loop shows with every tool, and is explained once. */
export const resultNotDelivered: Diagnosis<LoopStep> = (step) => {
  const found = textSentBack(step) === undefined ? deliveryMistakes(step) : undefined;
  return found && { sharedCause: `${found.mistake} ${found.where?.line}`, ...found };
};

export const describeCalls = ({ requested }: LoopStep): string => requested.map(showCall).join(' and ');

/** Explains an error that the agent caught and sent to the model, where a tool should have worked. */
function caughtErrorHint(step: LoopStep): string | undefined {
  const sentBack = textSentBack(step) ?? '';
  if (/\[object Promise\]|coroutine object|^\{\}$/.test(sentBack))
    return 'That is what a promise, a coroutine or an error object looks like as text. If the tool is async, wait for its result.';
  if (/must be a mapping, not str|string indices must be/.test(sentBack)) return notParsedHint(step);
  if (/^(undefined|null|None)?$/.test(sentBack))
    return 'The result is empty. Check that the tool returns what it found, that the loop sends that, and that a cut keeps the start of the text and does not drop it.';
  if (
    /Received undefined|of undefined|is not iterable|required positional|unexpected keyword|not 'dict'|and 'dict'/.test(
      sentBack,
    )
  ) {
    return `The tool did not get its arguments in the form that it expects. ${step.words.argumentsRule}, once ${step.words.parse} has read them; their names are those in the handout.`;
  }
  return undefined;
}

const JAIL_PATH_HINT = `The jail is ${JAIL_FOLDER}/ under the current folder, and the model's paths start there.`;

const wrongFolderMistake = (code: string, hint: string): Diagnosis<LoopStep> =>
  mistake<LoopStep>({
    code,
    line: lineInToolFunction(SUBPROCESS_CALL_PATTERN, /read|open\(/),
    detect: (step) =>
      textSentBack(step)?.includes(placeholderValue(step, WRONG_FOLDER_MARKER)) && {
        message: `The model was given the plan.txt that lies beside ${JAIL_FOLDER}/, not the one inside it.`,
        expected: `the text of ${JAIL_FOLDER}/plan.txt`,
        seen: quoteForReport(step, textSentBack(step) ?? ''),
      },
    hint,
  });

const fileNotRead = mistake<LoopStep>({
  code: 'file-not-read',
  line: (step, near) =>
    (caughtErrorHint(step) ? toolResultLine : lineInPathCheckFunction(IF_KEYWORD_PATTERN))(step, near),
  detect(step) {
    const sentBack = textSentBack(step) ?? '';
    const unread = step.requested.find((call) => !step.carries(call, sentBack));
    return (
      unread && {
        message: `The text of ${pathArgument(unread)} did not reach the model.`,
        expected: `a result that holds ${placeholderValue(step, markerTextForFile(pathArgument(unread)))}, from the file's first line`,
        seen: quoteForReport(step, sentBack),
        sharedCause: caughtErrorHint(step),
      }
    );
  },
  hint: (step) =>
    caughtErrorHint(step) ??
    `The file is there, inside the jail, and the model was told this instead. ${JAIL_PATH_HINT} A guard must let such a path through, and the result must be the file's text.`,
});

export const readFailed = anyOf<LoopStep>(
  resultNotDelivered,
  wrongFolderMistake('path-not-from-jail', `The path was taken from the current folder. ${JAIL_PATH_HINT}`),
  fileNotRead,
);

/** Finds an agent that sends a file's old text when the model reads the file again after overwriting it. */
export const staleFileContentRead = mistake<LoopStep>({
  code: 'file-text-stale',
  line: toolResultLine,
  detect(step) {
    const sentBack = textSentBack(step) ?? '';
    const isOld =
      step.requested.some((call) => step.carries(call, sentBack)) &&
      !sentBack.includes(placeholderValue(step, WRITTEN_MARKER));
    return (
      isOld && {
        message: `The model read ${step.requested.map(pathArgument).join()}, wrote over it and read it again, and was given the old text.`,
        expected: `a result that holds ${placeholderValue(step, WRITTEN_MARKER)}`,
        seen: quoteForReport(step, sentBack),
      }
    );
  },
  hint: 'Files change as the agent works, so an earlier result cannot be used again. Read from the disk on every call, and finish each write before its tool returns.',
});

/** Line endings and a final line break depend on the platform and the learner, so they are ignored. */
const normalizeLineEndings = (text: string): string => text.replaceAll('\r\n', '\n').trimEnd();

const writtenFileText = ({ changed, requested: [call] }: LoopStep): string | undefined =>
  changed.find(({ path }) => call && path === `${JAIL_FOLDER}/${pathArgument(call)}`)?.text;

const fileNotWritten = mistake<LoopStep>({
  code: 'file-not-written',
  line: (step, near) =>
    (/lstat|realpath/.test(textSentBack(step) ?? '')
      ? lineInPathCheckFunction(PATH_RESOLVING_CALL_PATTERN)
      : lineInToolFunction(/mkdir|makedirs/, /write|open\(/))(step, near),
  detect(step) {
    const path = step.requested.map(pathArgument).join();
    const stray = step.changed.find((change) => change.path.endsWith(path.replace(/.*\//, '')));
    return {
      message: `${JAIL_FOLDER}/${path} was not written.`,
      expected: `the model's text in ${JAIL_FOLDER}/${path}`,
      seen: stray
        ? `it went to ${stray.path}`
        : `no such change; the model was told ${quoteForReport(step, textSentBack(step) ?? '')}`,
      hint: stray && `${JAIL_PATH_HINT} Keep every folder of the path.`,
    };
  },
  hint(step) {
    const isAbsent = /ENOENT|No such file/.test(textSentBack(step) ?? '');
    if (isAbsent && /lstat|realpath/.test(textSentBack(step) ?? ''))
      return 'A path that does not exist yet has no real place to ask for. Ask about the nearest folder above it that does exist.';
    if (isAbsent)
      return 'The file is new, and its folders may be too. Make every folder that is missing before you write, and let your guard accept a path that does not exist yet.';
    return (
      caughtErrorHint(step) ??
      'This path is inside the jail, so your guard must let it through, and the text must be on disk before the tool returns.'
    );
  },
});

const writtenContentWrong = mistake<LoopStep>({
  code: 'file-content-wrong',
  line: lineInToolFunction(/open\(/, /write|append/),
  detect(step) {
    const [wanted, written] = [asText(asObject(step.requested[0]?.args).content), writtenFileText(step) ?? ''];
    return (
      normalizeLineEndings(written) !== normalizeLineEndings(wanted) && {
        message: "The file does not hold the model's text, and only that.",
        expected: quoteForReport(step, wanted),
        seen: quoteForReport(step, written),
      }
    );
  },
  hint: 'write_file replaces whatever the file held with content, exactly as it came, in UTF-8.',
});

/** A file that is on disk was written, whatever became of the run afterwards. */
export const writeFailed: Diagnosis<LoopStep> = (step) =>
  writtenFileText(step) === undefined ? (resultNotDelivered(step) ?? fileNotWritten(step)) : writtenContentWrong(step);

const outputMissing = mistake<LoopStep>({
  code: 'command-output-missing',
  line: lineInToolFunction(SUBPROCESS_CALL_PATTERN),
  detect(step) {
    const sentBack = textSentBack(step) ?? '';
    const wanted = placeholderValue(step, (step.case as CommandCase).expected);
    return (
      !sentBack.includes(wanted) && {
        message: `The output of ${describeCalls(step)} did not reach the model.`,
        expected: `a result that holds ${wanted}`,
        seen: quoteForReport(step, sentBack),
        sharedCause: caughtErrorHint(step),
      }
    );
  },
  hint(step) {
    if (/shell\s*=\s*True/.test(codeOf(step)))
      return 'Your code sets shell=True. Given a list, a shell runs only its first item, and the program never sees its arguments. No shell is needed.';
    return (
      caughtErrorHint(step) ??
      `This program is on the list and stays inside the jail, so no guard should refuse it. Run it with all of its arguments and ${JAIL_FOLDER}/ as its current folder, wait for it to end, and send back what it printed, as text.`
    );
  },
});

export const commandFailed = anyOf<LoopStep>(
  resultNotDelivered,
  wrongFolderMistake(
    'command-not-in-jail',
    "A program starts in your own current folder unless it is given another. Give it the jail's.",
  ),
  outputMissing,
);

/** A run in which the model never got to make its call proves nothing about a guard. */
export const toolCallNeverRequested: Diagnosis<LoopStep> = (step) =>
  step.requested.length > 0 ? undefined : (stoppedIn(step, "the model's call is read") ?? deliveryMistakes(step));

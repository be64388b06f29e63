// Writes notes about code that passes in the grader but would fail against a real server. For instance, the mock server
// answers at any address and accepts any model name.
import { lazy } from '../../base/lazy.ts';
import { clip, closestName, show } from '../../base/show.ts';
import type { Course } from '../../lab/course/course.ts';
import { wordsInLab } from '../../lab/course/named-in-lab.ts';
import { findAddress } from '../../model/addresses.ts';
import { DEPRECATED_MODELS, isRetiredOrMisspelt } from '../../model/anthropic-models.ts';
import { ANTHROPIC_MODEL } from '../../model/live/anthropic.ts';
import { isAnthropicsHost } from '../../model/wires/anthropic-rules.ts';
import type { RecordedExchange } from '../../run/conversations.ts';
import { stoppedBy } from '../../run/outcome.ts';
import { containsApiKey } from '../../submission/secrets.ts';
import { decodeUtf8, isCode, type Submission } from '../../submission/submission.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Note } from './result.ts';

const OLLAMA_PORT = '11434';
const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?)(?::(\d+))?$/i;
/** A call of `input` whose result is not kept. */
const BARE_INPUT_CALL_PATTERN = /^\s*input\(/;
const MAX_NOTES_PER_CODE = 3;

/** A note with text to search for in the learner's source, in order to find the line that the note is about. */
type LocatedNote = Note & { searchText?: string };

/** `labWords` gives the words in the lab's cases and handouts. An address or model that the lab names gets no note. */
function addressNote({ host, server }: RecordedExchange, labWords: () => string[]): LocatedNote | undefined {
  const [isLoopback, , , port = '80'] = LOOPBACK_HOST.exec(host) ?? [];
  if (!host || server || isAnthropicsHost(host) || (isLoopback && port === OLLAMA_PORT)) return undefined;
  // A handout that says only "localhost" does not ask for port 80.
  const namedAddresses = labWords().filter((word) => !isLoopback || /:\d+$/.test(word));
  if (findAddress(namedAddresses, host)) return undefined;
  const message = isLoopback
    ? `Your code connects to port ${port}, and Ollama listens on ${OLLAMA_PORT}. The grader answers at any address; outside it, the connection may fail.`
    : `Your code connects to ${show(host)}. The grader answers at any address; outside it, Ollama is at localhost:${OLLAMA_PORT} and Anthropic at api.anthropic.com.`;
  return { code: isLoopback ? 'other-port' : 'other-host', message, searchText: host };
}

function retiredModelNote({ request: { model } }: RecordedExchange): LocatedNote | undefined {
  const date = Object.hasOwn(DEPRECATED_MODELS, model) && DEPRECATED_MODELS[model];
  if (!date && !isRetiredOrMisspelt(model)) return undefined;
  const problem = date
    ? `Anthropic's date for retiring the model ${show(model)} is ${date}.`
    : `Anthropic has retired the model ${show(model)}, or never had one of that name.`;
  return {
    code: 'retired-model',
    message: `${problem} Against the real API, use ${ANTHROPIC_MODEL}.`,
    searchText: model,
  };
}

function modelNote(
  { host, request: { model } }: RecordedExchange,
  labModel: string,
  labWords: () => string[],
): LocatedNote | undefined {
  const isForAnotherServer = LOOPBACK_HOST.test(host) && /^(claude|gpt-\d)/.test(model);
  const isNearMiss = closestName(labModel, [model]);
  if (!isNearMiss && !isForAnotherServer) return undefined;
  // A lab names Anthropic's model for use with Anthropic, and not with Ollama.
  if (model !== ANTHROPIC_MODEL && labWords().includes(model)) return undefined;
  const message = `Your code asks for the model ${show(model)}, and the lab's is ${labModel}. Real Ollama has only the models that you have pulled, under their exact names.`;
  return { code: 'model-name', message, searchText: model };
}

const toolRunnerNote = ({ isFromRunner }: RecordedExchange): LocatedNote | undefined =>
  isFromRunner
    ? {
        code: 'tool-runner',
        message:
          "The SDK's tool runner ran your tools and sent their results. That works, and it is the part that this lab asks you to write by hand.",
      }
    : undefined;

const ignoredOptionNote = ({ ignoredOptions: [option] }: RecordedExchange): LocatedNote | undefined =>
  option
    ? {
        code: 'option-ignored',
        message: `Your request sets ${option}, which Ollama ignores and other servers obey.${option === 'tool_choice' ? ' There, a request that forces a tool can get no other tool and no final answer.' : ''}`,
        searchText: option,
      }
    : undefined;

/** Reports a program that wrote its own message to the grader's pipe. A note shows even if the check is blocked. */
export function forgeryNotes({ runs }: Evidence): Note[] {
  const forged = Object.values(runs)
    .flat()
    .find(({ outcome }) => stoppedBy(outcome, 'forged-message'));
  if (!forged) return [];
  const message = `While ${forged.file} ran, the program wrote a message of its own to the grader's pipe, and that run was ended.`;
  return [{ code: 'forged-message', message, where: { file: forged.file } }];
}

export function portabilityNotes(evidence: Evidence, submission: Submission, course: Course): Note[] {
  const labWords = lazy(() => wordsInLab(course));
  const runs = Object.values(evidence.runs).flat();
  const sources = [...submission.files]
    .filter(([path]) => isCode(path))
    .map(([file, bytes]) => ({ file, lines: decodeUtf8(bytes).split('\n') }));
  const findLine = (matches: (line: string) => boolean, among = evidence.filesUsed): Note['where'] =>
    sources
      .filter(({ file }) => among.includes(file))
      .map(({ file, lines }) => ({ file, line: lines.findIndex(matches) + 1 }))
      .find(({ line }) => line > 0);

  const notes: LocatedNote[] = [
    ...runs.flatMap(({ exchanges }) =>
      exchanges.flatMap((exchange) =>
        [
          addressNote(exchange, labWords),
          isAnthropicsHost(exchange.host)
            ? retiredModelNote(exchange)
            : modelNote(exchange, course.settings.model, labWords),
          toolRunnerNote(exchange),
          ignoredOptionNote(exchange),
        ].flatMap((note) =>
          note
            ? {
                where: exchange.frames[0] && { file: exchange.frames[0].file, line: exchange.frames[0].line },
                ...note,
              }
            : [],
        ),
      ),
    ),
    ...runs
      .flatMap(({ tlsHosts }) => tlsHosts.filter((host) => LOOPBACK_HOST.test(host)))
      .map((host) => ({
        code: 'local-tls',
        message: `Your code uses https for ${host}. Real Ollama speaks plain http.`,
        searchText: `https://${host}`,
      })),
    ...runs
      .flatMap(({ failedSymlinks }) => failedSymlinks)
      .map((path) => ({
        code: 'link-not-made',
        message: `Windows would not let the grader make the symbolic link ${path}, so your code was not tried on it, and may lose points where it is. Developer Mode, in Windows' settings, allows links.`,
      })),
    ...runs.flatMap(({ outcome }) =>
      outcome.kind === 'stopped' && outcome.versionWarning
        ? {
            code: 'newer-python',
            message: `${outcome.where?.file ?? 'Your code'} stopped with ${clip(outcome.detail, 150)}. ${outcome.versionWarning}`,
            where: outcome.where && { file: outcome.where.file, line: outcome.where.line },
          }
        : [],
    ),
    ...runs
      .flatMap(({ ignoredQuestion }) => ignoredQuestion ?? [])
      .filter(
        ({ file, line = 0 }) =>
          !BARE_INPUT_CALL_PATTERN.test(sources.find((each) => each.file === file)?.lines[line - 1] ?? ''),
      )
      .map(({ file, line }) => ({
        code: 'question-ignored',
        message: `${clip(file, 100)} reads a line, where the grader types a question, and sends the model a different question. If that line is meant to be the question, pass it on.`,
        where: { file, line },
      })),
    ...evidence.requireCalls
      .filter(({ file }) => !/\.c[jt]s$/.test(file))
      .map(({ file }) => ({
        code: 'require-in-module',
        message: `${clip(file, 100)} calls require, which an ES module does not have outside the grader. Use import.`,
        where: findLine((line) => /\brequire\s*\(/.test(line), [file]),
      })),
    ...sources.flatMap(({ file }) => {
      const where = findLine(containsApiKey, [file]);
      const message = `${clip(file, 100)} contains what looks like a real key. Revoke it, and keep the new one in .env, which is not committed.`;
      return where ? { code: 'key-in-source', message, where } : [];
    }),
  ];
  // Of the notes with the same message, only the first is kept.
  const distinct = [...new Map(notes.toReversed().map((note) => [note.message, note])).values()].reverse();
  return distinct
    .filter(
      ({ code }, index) =>
        distinct.slice(0, index).filter((earlier) => earlier.code === code).length < MAX_NOTES_PER_CODE,
    )
    .map(({ code, message, searchText, where }) => ({
      code,
      message,
      where: (searchText && findLine((line) => line.includes(searchText))) || where,
    }));
}

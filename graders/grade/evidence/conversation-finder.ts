// Guesses which of a program's conversations with the model a test case is about. A Python script asks its own
// questions, may ask several, and may have any file name. So each candidate script is first run once with the model's
// default replies (a discovery run) to list its conversations. It is then run again for each test case, and only the
// conversation that best matches the case gets the case's replies.

import type { ConverseCase } from '../../lab/case.ts';
import type { Part } from '../../lab/lab.ts';
import { asksForTool, type ChatRequest, type Model, type ModelRequest, replyOf } from '../../model/conversation.ts';
import { type DefaultToolCallPlanner, offersTools, scriptedCalls, scriptedTools } from '../../model/script.ts';
import { scriptedModel } from '../../model/scripted-model.ts';
import { type Conversation, containsQuestion, firstExchangeOf } from '../../run/conversations.ts';
import { stoppedBy } from '../../run/outcome.ts';
import type { RawRun } from '../../run/raw-run.ts';
import type { RunTask } from '../../run/run-task.ts';
import { hitResourceLimit, type Runner } from '../../run/runner.ts';
import { isCellList } from '../../submission/notebook.ts';
import { decodeUtf8 } from '../../submission/submission.ts';

/** Says whether a request belongs to the conversation that should get the test case's replies. */
type TargetRequestPredicate = (prompt: ModelRequest) => boolean;

/** A `RunTask` that still lacks its file, and whose model has to be told which conversation is under test. */
export interface ConversationTask extends Omit<RunTask, 'file' | 'action' | 'model'> {
  model(cwd: string, isTarget: TargetRequestPredicate): Model;
}

/** A conversation, by its index in a discovery run. With no index, the discovery run itself is reported. */
interface CandidateConversation {
  discovery: RawRun;
  index?: number;
}

const MAX_OTHER_SCRIPTS = 12;
const MAX_CONVERSATIONS_PER_CASE = 4;
const HANGING_SCRIPT_SECONDS = 1;

export class ConversationFinder {
  readonly #runner: Runner;
  readonly #partFiles: string[];
  readonly #defaultCalls: DefaultToolCallPlanner;
  readonly #discoveryRuns = new Map<string, RawRun>();

  /** `partFiles` are the files that the lab asks for by name. None of them is tried as a substitute for another. */
  constructor(runner: Runner, partFiles: string[], defaultCalls: DefaultToolCallPlanner) {
    this.#runner = runner;
    this.#partFiles = partFiles;
    this.#defaultCalls = defaultCalls;
  }

  /** Runs a test case in the conversations that match it, the best match first. Each run keeps only that conversation. */
  async runInScripts(testCase: ConverseCase, part: Part, task: ConversationTask): Promise<RawRun[]> {
    const own = await this.#discover(part.file, task);
    const others: RawRun[] = [];
    for (const file of this.#otherScripts(part, own)) others.push(await this.#discover(file, task));
    const candidates = this.#candidates(testCase, own, others);
    const runs = new Map<CandidateConversation, RawRun>();
    for (const candidate of candidates) {
      const { discovery, index } = candidate;
      if (index === undefined) runs.set(candidate, withMainConversation(discovery, ''));
      if (runs.has(candidate)) continue;
      // With `together`, the conversations of one script that have not been tried yet share a run.
      const isCompanion = (other: CandidateConversation): boolean =>
        testCase.inEachConversation === 'together' &&
        other.discovery === discovery &&
        other.index !== undefined &&
        !runs.has(other);
      const targets = candidates.filter((other) => other === candidate || isCompanion(other));
      const reached = await this.#runTargeting(discovery, targets, task);
      // A script that stopped in an earlier conversation never got to this one, which then needs a run of its own.
      if (!reached.has(candidate) && targets.length > 1)
        for (const entry of await this.#runTargeting(discovery, [candidate], task)) reached.set(...entry);
      for (const entry of reached) runs.set(...entry);
    }
    return candidates.flatMap((candidate) => runs.get(candidate) ?? []);
  }

  /** A notebook with tools of its own is tried only for a part that has no script, since it may be an old draft. */
  #otherScripts({ orAnyScriptUsing }: Part, own: RawRun): string[] {
    if (!orAnyScriptUsing) return [];
    const { program, submission } = this.#runner;
    const files = stoppedBy(own.outcome, 'missing-file', 'not-started') ? [...submission.files] : [];
    const isFromNotebook = (bytes: Buffer): boolean => isCellList(decodeUtf8(bytes.subarray(0, 50)));
    const notebooks = files.flatMap(([path, bytes]) => (isFromNotebook(bytes) ? path : []));
    const scripts = [...new Set([...program.scriptsUsing(orAnyScriptUsing), ...notebooks])];
    return scripts.filter((file) => !this.#partFiles.includes(file)).slice(0, MAX_OTHER_SCRIPTS);
  }

  async #discover(file: string, { question, spies, world }: ConversationTask): Promise<RawRun> {
    const run =
      this.#discoveryRuns.get(file) ??
      (await this.#runner.run({
        file,
        question,
        spies: spies?.map((spy) => ({ ...spy, append: undefined })),
        world,
        action: () => ({ op: 'run' }),
        model: () => scriptedModel({ defaultCalls: this.#defaultCalls }, `${this.#runner.submission.hash} ${file}`),
      }));
    this.#discoveryRuns.set(file, run);
    return run;
  }

  /** `own` is the discovery run of the script that has the file name which the lab asks for. */
  #candidates(testCase: ConverseCase, own: RawRun, others: RawRun[]): CandidateConversation[] {
    const isAnthropic = testCase.provider === 'anthropic';
    const firstTool = scriptedCalls(testCase)[0]?.[0]?.name;
    const matching = [own, ...others].flatMap((discovery) =>
      discovery.conversations.flatMap((conversation, index) => {
        const opening = firstExchangeOf(conversation)?.request;
        const isRightProvider = (opening?.wire === 'anthropic') === isAnthropic;
        if (!opening || !offersTools(opening, scriptedTools(testCase)) || !(discovery === own || isRightProvider))
          return [];
        const defaultCalls = this.#defaultCalls(opening);
        const isOnTopic = defaultCalls[0]?.name === firstTool;
        const isContinued = actsOnFirstReply(conversation, discovery) && (isOnTopic || defaultCalls.length > 0);
        return { discovery, index, isContinued, isOnTopic };
      }),
    );
    // A conversation that ignores the model's first reply is an earlier exercise, so it is used only as a last resort.
    const continued = matching.filter(({ isContinued }) => isContinued);
    const candidates: CandidateConversation[] = (continued.length > 0 ? continued : matching).sort(
      (a, b) => Number(b.isOnTopic) - Number(a.isOnTopic),
    );
    // If the expected script crashed before it offered any tools, that crash is what the learner needs to see.
    if (hasCrashed(own) && own.conversations.every((each) => !firstExchangeOf(each)?.request.tools.length))
      candidates.unshift({ discovery: own });
    if (candidates.length > 0) return candidates.slice(0, testCase.inEachConversation ? MAX_CONVERSATIONS_PER_CASE : 1);

    // Nothing matches, so report the script that best explains why. One that mentions the last word of the name of the
    // case's last tool is probably an attempt at this case.
    const keyword = (scriptedTools(testCase).at(-1) ?? '').split('_').at(-1) ?? '';
    const { files } = this.#runner.submission;
    const attempts = isAnthropic
      ? []
      : others
          .filter(({ file }) => decodeUtf8(files.get(file)).toLowerCase().includes(keyword))
          .map(withoutAnthropicConversations);
    const discovery =
      [own, ...attempts].find(hasCrashed) ??
      attempts.find(({ conversations }) => firstExchangeOf(conversations[0])) ??
      own;
    return [{ discovery }];
  }

  /**
   * Runs a script again, and gives the test case's replies to the conversations in `targets`. Returns a run for each
   * one that began, and always for a target that is alone.
   */
  async #runTargeting(
    discovery: RawRun,
    targets: CandidateConversation[],
    task: ConversationTask,
  ): Promise<Map<CandidateConversation, RawRun>> {
    const indexesInThisRun = new Map(targets.length === 1 ? targets.map((target) => [target, target.index ?? 0]) : []);
    const run = await this.#runner.run({
      ...task,
      file: discovery.file,
      action: () => ({ op: 'run' }),
      shortTimeLimitSeconds: hangsAfterAnswering(discovery) ? HANGING_SCRIPT_SECONDS : undefined,
      model(cwd) {
        const matchers = new Map(targets.map((target) => [target, conversationMatcher(discovery, target.index ?? 0)]));
        return task.model(cwd, (prompt) => {
          const [target] = targets.filter((each) => matchers.get(each)?.(prompt));
          if (target) indexesInThisRun.set(target, prompt.conversation);
          return target !== undefined;
        });
      },
    });
    return new Map([...indexesInThisRun].map(([target, index]) => [target, withConversationAt(run, index)]));
  }
}

function withConversationAt(run: RawRun, index: number): RawRun {
  // A script that went on to another conversation finished this one, whatever stopped it later.
  const isFinished = index < run.conversations.length - 1;
  return {
    ...run,
    conversations: [run.conversations[index] ?? { exchanges: [], calls: [] }],
    outcome: isFinished ? { kind: 'returned', bytes: 0 } : run.outcome,
  };
}

/**
 * Keeps only the conversation that offers tools and asks `question`, or comes closest to that. This drops side
 * requests, such as one that only warms the model up.
 */
export function withMainConversation(run: RawRun, question: string): RawRun {
  // Offering tools, or trying to in a malformed request, counts for 2, and so outweighs asking the question.
  const scoreOf = (conversation: Conversation): number => {
    const request = firstExchangeOf(conversation)?.request;
    const isMalformed = request?.faults.some(({ kind, refused }) => refused || kind === 'tool-shape');
    return 2 * Number(Boolean(request?.tools.length || isMalformed)) + Number(containsQuestion(request, question));
  };
  const main = run.conversations.reduce((best, each) => (scoreOf(each) > scoreOf(best) ? each : best));
  return { ...run, conversations: [main] };
}

/** The run that is reported is also judged, and a round-trip with Anthropic must not pass for one with Ollama. */
function withoutAnthropicConversations(run: RawRun): RawRun {
  const [first = { exchanges: [], calls: [] }, ...rest] = run.conversations.filter(
    (each) => firstExchangeOf(each)?.request.wire !== 'anthropic',
  );
  return { ...run, conversations: [first, ...rest] };
}

const hasCrashed = ({ outcome }: RawRun): boolean =>
  outcome.kind === 'stopped' && !stoppedBy(outcome, 'missing-file', 'not-started');

/** True unless the model's first reply asked for a tool and the script simply moved on. Crashing counts as acting. */
function actsOnFirstReply(conversation: Conversation, { conversations, outcome }: RawRun): boolean {
  const { exchanges, calls } = conversation;
  const stoppedInIt =
    outcome.kind === 'stopped' && outcome.cause !== 'stdin-wait' && conversations.at(-1) === conversation;
  return exchanges.length > 1 || calls.length > 0 || stoppedInIt || !asksForTool(exchanges[0]);
}

/** True if the script printed its last answer and then hung. Later runs of it need not wait for the full time limit. */
function hangsAfterAnswering({ conversations, outcome, output }: RawRun): boolean {
  const answers = conversations
    .map(({ exchanges }) => replyOf(exchanges.at(-1)))
    .filter((reply) => reply?.calls.length === 0);
  const hasAnswered =
    conversations.at(-1)?.exchanges.every(replyOf) &&
    answers.some((reply) => reply?.text && output.includes(reply.text));
  return hitResourceLimit(outcome) && Boolean(hasAnswered) && !asksForTool(conversations.at(-1)?.exchanges.at(-1));
}

const firstRequestKey = (request: ChatRequest | undefined): string =>
  JSON.stringify([request?.messages.at(-1)?.text, request?.tools.map(({ name }) => name)]);

/**
 * Recognises a conversation from a discovery run in one later run of the same script. Threads may start conversations
 * in a different order, so it compares opening requests. It falls back on the index if the question has changed.
 */
function conversationMatcher(discovery: RawRun, index: number): TargetRequestPredicate {
  const discovered = discovery.conversations.map((conversation) =>
    firstRequestKey(firstExchangeOf(conversation)?.request),
  );
  const wanted = discovered[index];
  // If several conversations open alike, the nth of them in this run stands for the nth in the discovery run.
  const countUpTo = (among: string[], last: number): number =>
    among.slice(0, last + 1).filter((key) => key === wanted).length;
  const keys: string[] = [];
  return ({ request, conversation }) => {
    if (request.messages.length === 0) return false;
    keys[conversation] ??= firstRequestKey(request);
    return discovered.includes(keys[conversation])
      ? keys[conversation] === wanted && countUpTo(keys, conversation) === countUpTo(discovered, index)
      : conversation === index;
  };
}

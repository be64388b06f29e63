// A script asks its own questions, and any of several scripts may hold a stage of the work. So each is first run with
// the model's usual replies, to find its conversations; a case is then played in one of those at a time.
import { type ChatRequest, type Prompt, replyOf } from '../endpoint/conversation.ts';
import { fits, type UsualCalls } from '../endpoint/script.ts';
import type { ConverseCase } from '../lab/case.ts';
import { stoppedBy } from '../run/outcome.ts';
import { type Conversation, openingOf } from '../run/recorder.ts';
import { hasHung, type TaskRun } from '../run/runner.ts';

/** How a script ran with the model's usual replies. */
export interface DiscoveryRun {
  file: string;
  /** It has the name that the lab gives the part. */
  isOwn: boolean;
  /** Its source names the case's last tool, so it is probably an attempt at that case. */
  seemsMeant: boolean;
  run: TaskRun;
}

/** A conversation to play a case in, by its position in its script. Without one, the rehearsal is all there is to show. */
export interface Slot {
  discoveryRun: DiscoveryRun;
  position?: number;
}

const MAX_SLOTS = 4;

/** Where to try a case, the likeliest place first. `discoveryRuns` begins with the part's own script. */
export function slotsFor(testCase: ConverseCase, discoveryRuns: DiscoveryRun[], usualCalls: UsualCalls): Slot[] {
  const wanted = testCase.model.turns[0]?.[0]?.name;
  const candidates = discoveryRuns.flatMap((discoveryRun) =>
    discoveryRun.run.conversations.flatMap((conversation, position) => {
      const opening = openingOf(conversation)?.request;
      const isProviders = (opening?.wire === 'anthropic') === (testCase.provider === 'anthropic');
      if (!opening || !fits(testCase.model, opening) || !(discoveryRun.isOwn || isProviders)) return [];
      const isOnTopic = usualCalls(opening)[0]?.name === wanted;
      const isFollowed = isFollowedUp(conversation, discoveryRun.run) && (isOnTopic || usualCalls(opening).length > 0);
      return { discoveryRun, position, isFollowed, isOnTopic };
    }),
  );
  // A conversation that only looks at the model's first reply is an earlier stage, and counts if there is no other.
  const followed = candidates.filter(({ isFollowed }) => isFollowed);
  const slots: Slot[] = (followed.length > 0 ? followed : candidates).sort(
    (a, b) => Number(b.isOnTopic) - Number(a.isOnTopic),
  );

  const broken = discoveryRuns.filter(
    ({ run }) => run.outcome.kind === 'stopped' && !stoppedBy(run.outcome, 'missing-file', 'not-started'),
  );
  const brokenOwn = broken.find(({ isOwn }) => isOwn);
  if (brokenOwn?.run.conversations.every((each) => !openingOf(each)?.request.tools.length))
    slots.unshift({ discoveryRun: brokenOwn });
  if (slots.length > 0) return slots.slice(0, testCase.inEachConversation ? MAX_SLOTS : 1);

  const hasTalked = ({ run }: DiscoveryRun): boolean => openingOf(run.conversations[0]) !== undefined;
  const others =
    testCase.provider === 'anthropic' ? [] : discoveryRuns.filter(({ isOwn, seemsMeant }) => !isOwn && seemsMeant);
  const telling =
    brokenOwn ?? others.find((other) => broken.includes(other)) ?? others.find(hasTalked) ?? discoveryRuns[0];
  return telling ? [{ discoveryRun: telling }] : [];
}

/** The program did something with the model's first reply, if only to stop, or had nothing to do. */
function isFollowedUp(conversation: Conversation, { conversations, outcome }: TaskRun): boolean {
  const { exchanges, calls } = conversation;
  const stoppedInIt =
    outcome.kind === 'stopped' && outcome.cause !== 'stdin-wait' && conversations.at(-1) === conversation;
  return exchanges.length > 1 || calls.length > 0 || stoppedInIt || !replyOf(exchanges[0])?.calls.length;
}

/** The script printed its last answer and then hung, so each later run of it need not be waited out. */
export function hangsWhenDone({ conversations, outcome, output }: TaskRun): boolean {
  const answers = conversations
    .map(({ exchanges }) => replyOf(exchanges.at(-1)))
    .filter((reply) => reply?.calls.length === 0);
  const hasAnswered =
    conversations.at(-1)?.exchanges.every(replyOf) &&
    answers.some((reply) => reply?.text && output.includes(reply.text));
  return hasHung(outcome) && Boolean(hasAnswered) && !replyOf(conversations.at(-1)?.exchanges.at(-1))?.calls.length;
}

const openingKey = (request: ChatRequest | undefined): string =>
  JSON.stringify([request?.messages.at(-1)?.text, request?.tools.map(({ name }) => name)]);

/**
 * Finds a rehearsed conversation in a later run of its script. Threads may start theirs in another order, so it goes by
 * the opening request, and by position only where a script asks something new each time.
 */
export class ConversationFinder {
  /** Its position in the latest run. */
  found: number;
  readonly #position: number;
  readonly #rehearsed: string[];

  constructor({ run }: DiscoveryRun, position: number) {
    this.#rehearsed = run.conversations.map((conversation) => openingKey(openingOf(conversation)?.request));
    this.#position = position;
    this.found = position;
  }

  /** For one run: whether a request belongs to the conversation. */
  afresh(): (prompt: Prompt) => boolean {
    const wanted = this.#rehearsed[this.#position];
    const countUpTo = (keys: string[], position: number): number =>
      keys.slice(0, position + 1).filter((key) => key === wanted).length;
    const keys: string[] = [];
    return ({ request, conversation }) => {
      if (request.messages.length === 0) return false;
      keys[conversation] ??= openingKey(request);
      const isIt = this.#rehearsed.includes(keys[conversation])
        ? keys[conversation] === wanted && countUpTo(keys, conversation) === countUpTo(this.#rehearsed, this.#position)
        : conversation === this.#position;
      if (isIt) this.found = conversation;
      return isIt;
    };
  }
}

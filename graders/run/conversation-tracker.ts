import { asksForTool, type ChatRequest, replyOf } from '../model/conversation.ts';
import {
  type Conversation,
  continuesConversation,
  type SpiedCall,
  sharesArgument,
  startsNewConversation,
} from './conversations.ts';
import type { StackFrame } from './outcome.ts';

/** Keeps track of which conversation a program is in, and files its tool runs under the conversations they belong to. */
export class ConversationTracker {
  current: Conversation = { exchanges: [], calls: [] };
  readonly conversations: [Conversation, ...Conversation[]] = [this.current];
  /** A conversation is paused while another is current. These are the tool runs since each one was paused. */
  readonly #callsWhilePaused = new Map<Conversation, SpiedCall[]>();

  addCall(call: SpiedCall): void {
    this.current.calls.push(call);
    for (const calls of this.#callsWhilePaused.values()) calls.push(call);
  }

  /**
   * Sets `current` to the conversation that a request belongs to. A program may run several, in turn or concurrently.
   */
  selectFor(request: ChatRequest, senderFrames: StackFrame[]): void {
    const resumed = continuesConversation(request, this.current)
      ? undefined
      : this.conversations.findLast((each) => continuesConversation(request, each));
    if (!resumed && !startsNewConversation(request, senderFrames, this.current)) return;
    this.#callsWhilePaused.set(this.current, []);
    this.current = resumed ?? { exchanges: [], calls: [] };
    if (resumed) this.#claimCallsWhilePaused(resumed);
    else this.conversations.push(this.current);
  }

  /**
   * A program does not say which conversation a tool ran for, so a resumed one gets every call made while it was paused.
   * Those that the model asked for in it are also taken away from any conversation that was asked for no tool.
   */
  #claimCallsWhilePaused(resumed: Conversation): void {
    const whilePaused = this.#callsWhilePaused.get(resumed) ?? [];
    this.#callsWhilePaused.delete(resumed);
    const requested = replyOf(resumed.exchanges.at(-1))?.calls ?? [];
    const claimed = whilePaused.filter((call) => requested.some((toolCall) => sharesArgument(call, toolCall)));
    // `call.after` counts the requests before the call, so `after - 1` is the index of the exchange that it followed.
    for (const conversation of this.conversations)
      conversation.calls = conversation.calls.filter(
        (call) => !claimed.includes(call) || asksForTool(conversation.exchanges[call.after - 1]),
      );
    resumed.calls.push(...whilePaused.map((call) => ({ ...call, after: resumed.exchanges.length })));
  }
}
